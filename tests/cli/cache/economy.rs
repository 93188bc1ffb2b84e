//! Which runs share an image, and which get none.

use std::fs::{self, File};
use std::os::fd::AsRawFd;

use super::{PROBE, REUSED};
use crate::support::Run;
use crate::{Desk, assert_has};

#[test]
fn jars_whose_names_differ_in_a_serial_number_share_an_image_but_not_classes() {
    let desk = Desk::with_asker();
    for (jar, answer) in [("booter8127364512736.jar", "one"), ("booter991827364501.jar", "two")] {
        desk.write("manifest", format!("Main-Class: Asker\nClass-Path: app/ {answer}/\n"));
        desk.tool("jar", &format!("cfm {jar} manifest"));
    }
    desk.warm("-jar booter8127364512736.jar");
    assert_has(&desk.cached_as_java("-jar booter991827364501.jar", &[]), REUSED);
}

#[test]
fn source_files_share_an_image_between_folders() {
    let desk = Desk::new();
    let source =
        |text: &str| format!("class A {{ public static void main(String[] a) {{ System.out.print({text}); }} }}");
    desk.write("A.java", source("1"));
    desk.write("other/A.java", source("2"));
    desk.warm("A.java");
    let output = desk.cached("--stats A.java").current_dir(desk.folder.join("other")).succeed();
    assert_has(&output.stderr, REUSED);
    assert_eq!(output.stdout, "2");
}

#[test]
fn a_small_program_gets_an_image_only_if_it_runs_again() {
    let desk = Desk::new();
    desk.warm("-cp out com.acme.Echo");
    desk.await_builders();
    for number in 0..10 {
        desk.cached(&format!("-cp out:{number} com.acme.Echo")).succeed();
    }
    desk.await_builders();
    assert_eq!(desk.images().len(), 2);
    desk.warm("-cp out:0 com.acme.Echo");
}

#[test]
fn small_programs_share_an_allowance_and_past_it_must_run_often() {
    let desk = Desk::new();
    let line = |number: usize| format!("-cp out:{number} com.acme.Echo");
    for number in 0..12 {
        for _ in 0..2 {
            desk.cached(&line(number)).succeed();
            desk.await_builders();
        }
    }
    let bytes: u64 = desk.images().iter().map(|image| image.metadata().unwrap().len()).sum();
    assert!(desk.images().len() < 8 && bytes < 50 << 20, "{:?} take {bytes} bytes", desk.images());
    desk.warm(&line(11));
}

#[test]
fn builders_wait_for_the_one_at_work_in_a_short_queue() {
    let desk = Desk::new();
    desk.warm(PROBE);
    desk.await_builders();
    for image in desk.images() {
        fs::remove_file(image).unwrap();
    }
    let at_work = File::options().write(true).open(&desk.files("rvm-lock")[0]).unwrap();
    let (l_type, l_whence) = (libc::F_WRLCK as i16, libc::SEEK_SET as i16);
    let turn = libc::flock { l_type, l_whence, l_start: 1 << 32, l_len: 1, l_pid: 0 };
    // SAFETY: the descriptor is open, and the argument is what this command takes.
    assert_eq!(unsafe { libc::fcntl(at_work.as_raw_fd(), libc::F_OFD_SETLKW, &raw const turn) }, 0);

    for number in 0..7 {
        desk.renew_allowance();
        desk.cached(&format!("-cp out:{number} com.acme.Echo")).succeed();
    }
    while desk.builders().len() > 4 {
        std::thread::yield_now();
    }
    assert_eq!(desk.images().len(), 0);
    drop(at_work);
    desk.await_builders();
    // The boot image, and one for each that waited.
    assert!((2..=5).contains(&desk.images().len()));
}
