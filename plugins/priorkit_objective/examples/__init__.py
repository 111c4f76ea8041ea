"""The unit's worked examples, in the order of the lesson."""

from priorkit_objective.examples import agreement, dimensions, indifference, information

EXAMPLES = [
    indifference.cube_factory,
    indifference.flat_prior_as_a_limit,
    indifference.flat_in_which_parameter,
    information.two_routes_to_jeffreys,
    information.equal_mass_for_equal_neighbourhoods,
    dimensions.length_of_a_mean_vector,
    dimensions.thresholding_a_sparse_mean,
    agreement.data_swamp_the_prior,
    agreement.bernstein_von_mises,
]
