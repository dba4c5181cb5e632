"""The process of a Ray node that listens on, and speaks to, loopback only. `joining.loopback_node` starts it.

`ray.init()` and `ray start --head` cannot do that. Even with no dashboard and usage reporting off, they start an API
server that asks the metadata services of three clouds which one this is. So this uses the class beneath them.
"""

import signal
import sys

from ray._private.node import Node
from ray._private.parameter import RayParams

OBJECT_STORE_BYTES = 256 * 2**20  # only messages over 100 KB pass through it


class _QuietNode(Node):
    def start_api_server(self, **_: object) -> None:
        return


def main(name: str, cores: str, folder: str, head: str) -> None:
    parameters = RayParams(
        node_name=name,
        node_ip_address="127.0.0.1",
        gcs_address=head or None,
        temp_dir=folder,
        num_cpus=int(cores),
        num_gpus=0,
        resources={"TPU": 0},  # on finding one, Ray would ask Google's metadata service about it
        object_store_memory=OBJECT_STORE_BYTES,
        min_worker_port=0,
        max_worker_port=0,
        include_log_monitor=False,  # type: ignore[arg-type]
        no_monitor=True,
    )
    node = _QuietNode(parameters, head=not head, shutdown_at_exit=False, spawn_reaper=False)
    print(node.gcs_address, flush=True)
    signal.pause()


if __name__ == "__main__":
    main(*sys.argv[1:])
