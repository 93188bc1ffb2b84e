//! The optimiser's switches.

use std::path::Path;
use std::process::Command;

use rvm_opt::Pass;

use crate::assert_has;
use crate::support::{self, ROOT, Run};

#[test]
fn skipping_any_pass_leaves_the_results_the_same() {
    let classes = support::compile(&support::files_under(&Path::new(ROOT).join("tests/generators/shapes")));
    // The first run leaves the generated classes here for the others.
    let folder = support::scratch_folder();
    let shapes =
        |vm: &mut Command| vm.arg("-cp").arg(&classes).args(["Shapes", "3", "20"]).arg(folder.path()).succeed();
    let expected = shapes(&mut support::java()).stdout;
    for pass in Pass::NAMES {
        let actual = shapes(support::rvm().args(["--opt-threshold=100", "--log=jit", &format!("--opt-skip={pass}")]));
        assert_eq!(actual.stdout, expected, "without {pass}");
        assert_has(&actual.stderr, "] optimised S0.m");
    }
}
