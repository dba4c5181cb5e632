import pytest

from swarm.cluster.joining import loopback_node, private_token


@pytest.fixture(scope="module")
async def cluster():
    """The address of a real cluster on loopback, whose head has one core."""
    with pytest.MonkeyPatch.context() as patch:
        for name, value in private_token().items():
            patch.setenv(name, value)
        async with loopback_node(1, "head") as (address, _):
            yield address
