//! Whatever happens to the cache's files or its builder, a run is right and silent.

use std::fs;
use std::io::Read;
use std::process::Stdio;

use super::PROBE;
use crate::support::{self, Run};
use crate::{Desk, assert_has};

#[test]
fn a_damaged_image_is_passed_over_and_rebuilt() {
    let desk = Desk::new();
    let damages: [fn(&mut Vec<u8>); 6] = [
        |bytes| bytes.clear(),
        |bytes| bytes.truncate(100),
        |bytes| bytes.truncate(bytes.len() - 1),
        |bytes| bytes[5] ^= 0x40,
        |bytes| bytes[60] ^= 1,
        |bytes| bytes[1 << 20] ^= 1,
    ];
    for damage in damages {
        desk.warm(PROBE);
        desk.await_builders();
        for image in desk.images() {
            let mut bytes = fs::read(&image).unwrap();
            damage(&mut bytes);
            fs::write(image, bytes).unwrap();
        }
        assert_has(&desk.cached_as_java(PROBE, &[]), "reused nothing");
    }
}

#[test]
fn a_write_that_runs_out_of_room_half_way_leaves_nothing_behind() {
    let desk = Desk::new();
    // The builder inherits the limit, which lets part of an image be written and refuses the rest, as a full disk does.
    let mut limited = desk.command(support::isolated("prlimit".into()), "--fsize=1500000");
    let output = limited.arg(support::rvm_path()).args(PROBE.split(' ')).env("RVM_CACHE_DIR", desk.cache()).succeed();
    desk.await_builders();
    assert_eq!((desk.images(), desk.files("rvm-partial")), (vec![], vec![]));
    assert_eq!((output.stdout, output.stderr), (desk.as_java(PROBE).stdout, String::new()));
    desk.warm(PROBE);
}

#[test]
fn a_builder_may_be_killed_at_any_moment() {
    let desk = Desk::new();
    let (expected, mut killed) = (desk.as_java(PROBE).stdout, 0);
    for round in 0..8 {
        desk.cached("--clear-cache").succeed();
        assert_eq!(desk.cached(PROBE).succeed().stdout, expected);
        // Half of the rounds wait for a write to begin.
        let is_early = || round % 2 == 1 && desk.files("rvm-partial").is_empty() && desk.images().len() < 2;
        while (desk.builders().is_empty() || is_early()) && desk.images().len() < 2 {
            std::thread::yield_now();
        }
        // SAFETY: `kill` has no preconditions.
        killed += desk.builders().iter().filter(|&&builder| unsafe { libc::kill(builder, libc::SIGKILL) } == 0).count();
        desk.cached_as_java(PROBE, &[]);
        desk.await_builders();
    }
    assert!(killed > 0);
    assert_eq!(desk.warm(PROBE).stdout, expected);
}

#[test]
fn a_home_that_is_missing_or_cannot_be_written_makes_no_noise() {
    let desk = Desk::new();
    let expected = desk.as_java(PROBE).stdout;
    for home in [None, Some("/proc/absent"), Some("out/Surroundings.class")] {
        let mut command = desk.rvm(PROBE);
        command.env_remove("RVM_CACHE_DIR").env_remove("XDG_CACHE_HOME").env_remove("HOME");
        let output = command.envs(home.map(|home| ("HOME", home))).succeed();
        assert_eq!((&output.stdout, output.stderr.as_str()), (&expected, ""));
    }
}

#[test]
fn many_runs_at_once_agree() {
    let desk = Desk::new();
    let expected = desk.as_java(PROBE).stdout;
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                for output in (0..6).map(|_| desk.cached(PROBE).succeed()) {
                    assert_eq!((&output.stdout, output.stderr.as_str()), (&expected, ""));
                }
            });
        }
    });
    assert_eq!(desk.warm(PROBE).stdout, expected);
}

#[test]
fn the_builder_holds_none_of_the_callers_pipes() {
    let desk = Desk::new();
    let mut shell = desk.command(support::isolated("sh".into()), "-c");
    shell.arg(format!("exec \"$0\" {PROBE} 2>&1 7>&1")).arg(support::rvm_path()).env("RVM_CACHE_DIR", desk.cache());
    let mut child = shell.stdout(Stdio::piped()).spawn().unwrap();
    child.wait().unwrap();
    // With every writer gone, a pipe that must not block still reads to its end.
    let mut pipe = child.stdout.take().unwrap();
    // SAFETY: the descriptor is open.
    unsafe { libc::fcntl(std::os::fd::AsRawFd::as_raw_fd(&pipe), libc::F_SETFL, libc::O_NONBLOCK) };
    assert!(pipe.read_to_end(&mut Vec::new()).unwrap() > 0);
}
