//! The messages of null-pointer exceptions, against HotSpot's.

mod common;

use rvm_classfile::{ClassFile, null_pointer_message};

use common::{run, source};

#[test]
fn messages_match_hotspot_with_and_without_variable_names() {
    for debugging in ["-g", "-g:lines"] {
        let directory = tempfile::tempdir().unwrap();
        run("javac", &[&debugging, &"-d", &directory.path(), &source("tests/java/Nulls.java")]);
        let bytes = std::fs::read(directory.path().join("Nulls.class")).unwrap();
        let class = ClassFile::parse(&bytes).unwrap();
        let mut ours = Vec::new();
        for body in class.methods.iter().filter_map(|method| class.body(method)) {
            for (bci, _) in body.code.instructions() {
                let line = body.code.line_number(body.pool, bci).unwrap();
                ours.push(format!("{line} {}", null_pointer_message(&body, bci).as_deref().unwrap_or("null")));
            }
        }
        let theirs = run("java", &[&"-cp", &directory.path(), &"Nulls"]);
        assert_eq!(theirs.lines().count(), 38);
        let missing: Vec<_> = theirs.lines().filter(|line| !ours.iter().any(|ours| ours == line)).collect();
        assert!(missing.is_empty(), "{debugging}: {missing:#?}");
    }
}
