from priorkit.course.stock import configure

c = get_config()  # noqa: F821
configure(c, __file__)

# Your own nbgrader settings go below.
