//! A program with no image borrows one that was made from the same libraries.

use std::fs;

use super::REUSED;
use crate::{Desk, assert_has};

const LENDER: &str = "-cp app:lib.jar One";

#[test]
fn another_order_main_class_or_temporary_jar_needs_no_new_image() {
    let desk = Desk::with_library();
    desk.warm(LENDER);
    let images = desk.image_identities();
    desk.pack("tmpqzx.jar", "Main-Class: One\nClass-Path: app/ lib.jar\n", "app", "nothing");
    for (line, whose, adopted) in [
        ("-cp lib.jar:app One", REUSED, 63),
        ("-cp tmpqzx.jar:lib.jar:app One", REUSED, 63),
        ("-cp app:lib.jar Two", "reused another program's image", 62),
        ("-jar tmpqzx.jar", "reused another program's image", 63),
    ] {
        for _ in 0..2 {
            let summary = desk.cached_as_java(line, &[]);
            assert_has(&summary, whose);
            assert_has(&summary, &format!("adopted {adopted} "));
        }
    }
    assert_eq!(desk.image_identities(), images);
    assert_has(&desk.cached_as_java("-cp out com.acme.Echo", &[]), "reused the boot image");
}

#[test]
fn a_borrowed_image_yields_to_todays_class_path_and_to_one_that_fits_better() {
    let desk = Desk::with_library();
    desk.warm(LENDER);
    desk.write("src/Part7.java", "package lib; class Part7 { static int all() { return 1000; } }");
    desk.tool("javac", "-d shadow src/Part7.java");
    assert_has(&desk.cached_as_java("-cp app:shadow:lib.jar One", &[]), "adopted 62 ");
    assert_has(&desk.cached_as_java("-cp app:lib.jar:shadow One", &[]), "adopted 63 ");

    let few = "-cp app:lib.jar Few";
    assert_has(&desk.cached_as_java(few, &[]), "reused another program's image");
    desk.warm(few);
    let holders =
        desk.images().into_iter().filter(|image| memchr::memmem::find(&fs::read(image).unwrap(), b"m599").is_some());
    assert_eq!(holders.count(), 1, "the new image has none of the lender's own classes");
}

#[test]
fn a_damaged_or_outdated_catalogue_costs_only_the_loan() {
    let desk = Desk::with_library();
    desk.warm(LENDER);
    let (images, catalogue) = (desk.image_identities(), desk.files("rvm-catalogue").remove(0));
    let whole = fs::read(&catalogue).unwrap();
    for (number, damaged) in [&whole[..whole.len() / 2], &[0xff; 64]].into_iter().enumerate() {
        fs::write(&catalogue, damaged).unwrap();
        assert_has(&desk.cached_as_java(&format!("-cp app:lib.jar:{number} One"), &[]), "reused the boot image");
        desk.await_builders();
    }
    fs::write(&catalogue, whole).unwrap();
    for (image, _) in images {
        fs::write(image, "cut").unwrap();
    }
    assert_has(&desk.cached_as_java("-cp app:lib.jar Two", &[]), "reused nothing");
}
