//! While a program is being edited it keeps its image, and it gets a new one when the edits stop.

use super::class_with_methods;
use crate::support::Run;
use crate::{Desk, assert_has};

impl Desk {
    /// Runs the line until the image is built again, and returns how many runs that took.
    fn runs_until_rebuilt(&self, line: &str) -> usize {
        let before = self.image_identities();
        let is_rebuilt = |_: &usize| {
            self.cached(line).succeed();
            self.image_identities() != before
        };
        (1..10).find(is_rebuilt).expect("a new image")
    }
}

#[test]
fn an_edit_costs_only_its_class_and_writes_nothing() {
    let (desk, line) = (Desk::with_library(), "-cp app:lib.jar One");
    desk.warm(line);
    let images = desk.image_identities();
    for value in [2, 3] {
        desk.write("src/Work.java", class_with_methods("Work", 600, value));
        desk.tool("javac", "-J-XX:TieredStopAtLevel=1 -d app src/Work.java");
        assert_has(&desk.cached_as_java(line, &[]), "adopted 62 ");
    }
    assert_eq!(desk.image_identities(), images);
    assert_eq!(desk.runs_until_rebuilt(line), 3);
    assert_has(&desk.cached_as_java(line, &[]), "adopted 63 ");
}

#[test]
fn a_jar_that_is_packed_for_each_run_is_not_worth_a_new_image_each_time() {
    let (desk, line) = (Desk::with_library(), "-cp app:lib.jar One");
    desk.warm(line);
    let images = desk.image_identities();
    for version in 0..5 {
        desk.pack("lib.jar", &format!("Implementation-Version: {version}\n"), "library", "");
        assert_has(&desk.cached(&format!("--stats {line}")).succeed().stderr, "adopted 63 ");
    }
    assert_eq!(desk.image_identities(), images);
    assert_eq!(desk.runs_until_rebuilt(line), 3);
}
