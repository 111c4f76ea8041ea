import pytest

import priorkit as pk


def read(tmp_path, content, *names, **options):
    (path := tmp_path / "clinics.csv").write_bytes(
        content.encode() if isinstance(content, str) else content
    )
    return [column.tolist() for column in pk.read_columns(path, *names, **options)]


@pytest.mark.parametrize(
    "content",
    [
        "clinic,patients,mean_age\nÅs,1200,41.5\nBo,8,39.125\n",
        "\ufeffClinics\r\n\r\nMean Age;CLINIC; Patients\r\n41,5;Ås;1 200\r\n;;\r\n39,125;Bo;8",
        'clinic\tpatients\tmean_age\tnote\n"Ås"\t 1200 \t41.5\ta, b\nBo\t8.0\t3.9125e1\n',
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    found = read(tmp_path, content, "clinic", "patients", "mean_age", text=["clinic"])
    assert found == [["Ås", "Bo"], [1200, 8], [41.5, 39.125]]
    assert type(found[1][0]) is int


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('id,n\na,"1,200"', "line 2: '1,200' is not clearly a number"),
        ("id;n\na;1.200", "line 2: '1.200' is not clearly a number"),
        ("id,n\na,1\nb,", "line 3: an empty cell"),
        ("id,n\na,1,5", "more values than there are headings"),
        ("id,count\na,1", "has the headings 'n'"),
        ("n,N\n1,2", "two columns"),
        ("id,n\n", "no rows"),
        ("id,n\na,1\nb,2\nTotal,3", "line 4, is a total"),
        ("id,n\né,1".encode("utf-16"), "not UTF-8"),
    ],
)
def test_what_is_unclear_is_refused_by_its_cause(tmp_path, content, cause):
    with pytest.raises(pk.PriorkitError, match=cause):
        read(tmp_path, content, "n")
