//! The limits of classfile-parser that keep some readers in this crate. If one fails, that reader can use the parser.

use classfile_parser::attribute_info::{sourcefile_attribute_parser, stack_map_table_attribute_parser};

#[test]
#[should_panic = "index out of bounds"]
fn its_stack_map_parser_panics_on_a_truncated_frame() {
    // One `same_locals_1_stack_item_frame`, without its item.
    let _ = stack_map_table_attribute_parser(&[0, 1, 64]);
}

#[test]
fn its_source_file_parser_refuses_data_without_the_attribute_header() {
    assert!(sourcefile_attribute_parser(&[0, 7]).is_err());
}
