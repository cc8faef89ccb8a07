import os
import shutil
import subprocess
import sys

import pytest

# Files that stand in for a container's, in a mount namespace that only the child sees.
IN_A_CONTAINER = 'mount -t tmpfs none /sys/fs/cgroup && cd /sys/fs/cgroup && mkdir cpu && {} && exec "$0" -c "$1"'
THREADS = "from navassist_models.runtime import default_threads; print(default_threads())"
V1 = "echo {} >cpu/cpu.cfs_quota_us && echo 100000 >cpu/cpu.cfs_period_us"
V2 = "echo {} 100000 >cpu.max"


@pytest.mark.parametrize(
    ("files", "limited"),
    [(V1.format(100000), True), (V2.format(50000), True), (V1.format(-1), False), (V2.format("max"), False)],
)
def test_the_threads_keep_within_a_containers_quota(files, limited):
    in_namespace = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*in_namespace, "true"]).returncode:
        pytest.skip("needs mount namespaces")
    if (cores := len(os.sched_getaffinity(0))) < 2:
        pytest.skip("needs two cores")
    words = [*in_namespace, "sh", "-c", IN_A_CONTAINER.format(files), sys.executable, THREADS]
    assert int(subprocess.run(words, check=True, capture_output=True).stdout) == (1 if limited else min(cores, 4))
