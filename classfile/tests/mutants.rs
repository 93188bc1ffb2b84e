//! Seeded mutants of real classes must get the verdict that HotSpot gives them.
//!
//! `RVM_TEST_ROUNDS` multiplies the number of mutants.

mod common;

use common::{Outcome, oracle_is_17, rounds, run, source, verdict};

const MUTANTS_PER_ROUND: usize = 5000;

#[test]
fn mutants_get_hotspots_verdict() {
    let mut disagreements = Vec::new();
    for seed in rounds() {
        let directory = tempfile::tempdir().unwrap();
        let generator = source("../tests/generators/Mutants.java");
        let report = run("java", &[&generator, &seed.to_string(), &MUTANTS_PER_ROUND.to_string(), &directory.path()]);
        let outcomes = Outcome::parse(&report);
        assert_eq!(outcomes.len(), MUTANTS_PER_ROUND);
        for expected in ["undefinable", "unlinkable", "accepted"] {
            assert!(outcomes.iter().filter(|outcome| outcome.verdict == expected).count() > MUTANTS_PER_ROUND / 10);
        }
        for (number, theirs) in outcomes.iter().enumerate() {
            let bytes = std::fs::read(directory.path().join(format!("{number}.class"))).unwrap();
            let (ours, cause) = verdict(&bytes);
            // Missing and unsuitable supertypes are the class loader's to find.
            let is_about_supertypes = theirs.verdict == "undefinable" && !theirs.detail.contains("ClassFormatError");
            if ours != theirs.verdict && !is_about_supertypes {
                disagreements
                    .push(format!("seed {seed}, mutant {number}, version {}: {ours} {cause}; {theirs:.300}", bytes[7]));
            }
        }
    }
    let tolerated = if oracle_is_17() { 0 } else { rounds().count() * MUTANTS_PER_ROUND / 1000 };
    assert!(disagreements.len() <= tolerated, "{}", disagreements.join("\n"));
}
