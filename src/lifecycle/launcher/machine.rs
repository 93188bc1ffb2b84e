//! The memory and processors that this process may use, container limits included.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

pub struct Machine {
    /// The text of `/proc/self/cgroup`; empty if limits are to be ignored.
    groups: String,
    mount: PathBuf,
}

impl Machine {
    pub fn new(container_limits: bool) -> Machine {
        let groups = if container_limits { read("/proc/self/cgroup".as_ref()) } else { None };
        Machine { groups: groups.unwrap_or_default(), mount: "/sys/fs/cgroup".into() }
    }

    pub fn memory(&self) -> usize {
        // SAFETY: `sysconf` takes no pointers, and both names are valid.
        let physical = unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) * libc::sysconf(libc::_SC_PAGESIZE) };
        self.memory_limit().unwrap_or(usize::MAX).min(physical as usize)
    }

    pub fn processors(&self) -> usize {
        // SAFETY: an all-zero `cpu_set_t` is the empty set, and the kernel writes no more than the size it is given.
        let allowed = unsafe {
            let mut set: libc::cpu_set_t = std::mem::zeroed();
            match libc::sched_getaffinity(0, size_of_val(&set), &mut set) {
                0 => libc::CPU_COUNT(&set) as usize,
                _ => libc::sysconf(libc::_SC_NPROCESSORS_ONLN) as usize,
            }
        };
        self.processor_limit().unwrap_or(usize::MAX).min(allowed).max(1)
    }

    fn memory_limit(&self) -> Option<usize> {
        self.tightest(
            "memory",
            |group| number(&group.join("memory.limit_in_bytes")),
            |group| number(&group.join("memory.max")),
        )
    }

    fn processor_limit(&self) -> Option<usize> {
        self.tightest(
            "cpu",
            |group| share(number(&group.join("cpu.cfs_quota_us"))?, number(&group.join("cpu.cfs_period_us"))?),
            |group| {
                let text = read(&group.join("cpu.max"))?;
                let (quota, period) = text.trim().split_once(' ')?;
                share(quota.parse().ok()?, period.parse().ok()?)
            },
        )
    }

    /// The least limit on this process's control group and those above it, in whichever version has `controller`.
    fn tightest(&self, controller: &str, version_1: Limit, version_2: Limit) -> Option<usize> {
        let group_of = |wanted: &str| {
            let mut groups = self.groups.lines().filter_map(|line| line.split_once(':')?.1.split_once(":/"));
            groups.find(|(controllers, _)| controllers.split(',').any(|name| name == wanted)).map(|(_, path)| path)
        };
        let (mount, group, limit) = match group_of(controller) {
            Some(group) => (self.mount.join(controller), group, version_1),
            None => (self.mount.clone(), group_of("")?, version_2),
        };
        Path::new(group).ancestors().filter_map(|group| limit(&mount.join(group))).min()
    }
}

/// Reads one control group's limit from its folder.
type Limit = fn(&Path) -> Option<usize>;

/// Processors' worth of time, where a fraction counts as one.
fn share(quota: usize, period: usize) -> Option<usize> {
    (period > 0).then(|| quota.div_ceil(period))
}

/// `max` and `-1`, which mean no limit, give `None`.
fn number(file: &Path) -> Option<usize> {
    read(file)?.trim().parse().ok()
}

/// The kernel hands over each of these small files in one read, where `fs::read_to_string` makes up to six calls.
fn read(file: &Path) -> Option<String> {
    let mut buffer = [0; 4096];
    let length = fs::File::open(file).ok()?.read(&mut buffer).ok()?;
    Some(String::from_utf8_lossy(&buffer[..length]).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limits(groups: &str, files: &[(&str, &str)]) -> (Option<usize>, Option<usize>) {
        let mount = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let file = mount.path().join(name);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, format!("{text}\n")).unwrap();
        }
        let machine = Machine { groups: groups.into(), mount: mount.path().into() };
        (machine.memory_limit(), machine.processor_limit())
    }

    #[test]
    fn version_2_takes_the_least_limit_of_any_ancestor() {
        let files = [
            ("a/memory.max", "1000"),
            ("a/b/memory.max", "max"),
            ("a/cpu.max", "max 100000"),
            ("a/b/cpu.max", "150000 100000"),
        ];
        assert_eq!(limits("0::/a/b\n", &files), (Some(1000), Some(2)));
    }

    #[test]
    fn version_1_finds_a_container_mounted_at_its_own_group() {
        let groups = "4:memory:/docker/x\n3:cpuset:/y\n2:cpu,cpuacct:/docker/x\n0::/\n";
        let files = [
            ("memory/memory.limit_in_bytes", "2000"),
            ("cpu/cpu.cfs_quota_us", "50000"),
            ("cpu/cpu.cfs_period_us", "100000"),
        ];
        assert_eq!(limits(groups, &files), (Some(2000), Some(1)));
    }

    #[test]
    fn an_unlimited_group_has_no_limits() {
        assert_eq!(limits("1:cpu:/\n0::/\n", &[("cpu/cpu.cfs_quota_us", "-1"), ("memory.max", "max")]), (None, None));
    }
}
