//! Major versions of the class-file format, by the Java release that brought them (JVMS table 4.1-A).

pub const JAVA_1_1: u16 = 45;
pub const JAVA_1_4: u16 = 48;
pub const JAVA_5: u16 = 49;
pub const JAVA_6: u16 = 50;
pub const JAVA_7: u16 = 51;
pub const JAVA_8: u16 = 52;
pub const JAVA_9: u16 = 53;
pub const JAVA_11: u16 = 55;
pub const JAVA_12: u16 = 56;
pub const JAVA_16: u16 = 60;
pub const JAVA_17: u16 = 61;

/// The versions that a Java runtime accepts.
#[derive(Clone, Copy)]
pub struct Accepted {
    pub latest: u16,
    /// Whether a class of the latest version may use preview features.
    pub preview: bool,
}

impl Accepted {
    /// The newest release whose rules this crate knows.
    pub const ALL: Self = Self { latest: 69, preview: false };
}

/// The minor version of a class that uses preview features.
pub const PREVIEW: u16 = 0xFFFF;

/// The first version in which HotSpot gives the attribute `name` its meaning.
#[inline]
pub fn of_attribute(name: &[u8]) -> u16 {
    match name {
        b"Signature" | b"EnclosingMethod" | b"LocalVariableTypeTable" | b"AnnotationDefault" => JAVA_5,
        b"StackMapTable" => JAVA_6,
        b"BootstrapMethods" => JAVA_7,
        b"NestHost" | b"NestMembers" => JAVA_11,
        b"Record" => JAVA_16,
        b"PermittedSubclasses" => JAVA_17,
        _ if name.ends_with(b"Annotations") => JAVA_5,
        _ => 0,
    }
}
