//! Why a class file is refused before any of its code is looked at.

use super::bytes::Truncated;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FormatError {
    #[error("Truncated class file")]
    Truncated,
    #[error("{0}")]
    Malformed(String),
    #[error("{0}")]
    UnsupportedVersion(String),
    #[error("{0} is not a class because access_flag ACC_MODULE is set")]
    Module(String),
}

impl FormatError {
    /// The class of the error that the VM must throw.
    pub fn java_class(&self) -> &'static str {
        match self {
            Self::Truncated | Self::Malformed(_) => "java/lang/ClassFormatError",
            Self::UnsupportedVersion(_) => "java/lang/UnsupportedClassVersionError",
            Self::Module(_) => "java/lang/NoClassDefFoundError",
        }
    }
}

impl From<Truncated> for FormatError {
    fn from(_: Truncated) -> Self {
        Self::Truncated
    }
}

/// Returns a [`FormatError::Malformed`] with a formatted cause.
macro_rules! malformed {
    ($($cause:tt)*) => { return Err($crate::FormatError::Malformed(format!($($cause)*)).into()) };
}
pub(crate) use malformed;
