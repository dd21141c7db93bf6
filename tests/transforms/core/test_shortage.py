import pytest

from fimbeam.transforms.core.errors import JobError, Rejection, RequestError
from fimbeam.transforms.core.shortage import Shortage, shortages


@pytest.mark.parametrize("kind", [RequestError, Rejection, JobError])
def test_a_shortage_is_found_behind_an_error_that_hides_it(kind):
    with pytest.raises(Shortage, match="Memory ran out"), shortages():
        try:
            raise MemoryError
        except MemoryError:
            raise kind("damaged") from None


@pytest.mark.parametrize("kind", [RequestError, Rejection, JobError])
def test_code_that_speaks_of_a_shortage_is_none(kind):
    with pytest.raises(kind) as caught, shortages():
        raise kind('line 3: throw std::bad_alloc("No space left on device"')
    assert type(caught.value) is kind
