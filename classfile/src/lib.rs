//! Reads, checks and analyses Java class files.
