//! Why verification failed.

use std::fmt;

use super::Unloadable;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum VerifyError {
    /// The VM has an exception pending.
    #[error("A class that verification needs could not be loaded")]
    Unloadable,
    /// A `java.lang.VerifyError`.
    #[error("{0}")]
    Rejected(String),
    /// A `java.lang.ClassFormatError`.
    #[error("{0}")]
    Malformed(String),
}

/// The error is boxed so that success travels in a register.
pub(super) type Verdict<T = ()> = Result<T, Box<VerifyError>>;

impl VerifyError {
    #[cold]
    pub(super) fn rejected(cause: fmt::Arguments) -> Box<Self> {
        Box::new(Self::Rejected(cause.to_string()))
    }

    pub(super) fn located(self, location: fmt::Arguments) -> Self {
        match self {
            Self::Unloadable => self,
            Self::Rejected(cause) => Self::Rejected(format!("{cause} in {location}")),
            Self::Malformed(cause) => Self::Malformed(format!("{cause} in {location}")),
        }
    }
}

impl From<Unloadable> for Box<VerifyError> {
    fn from(_: Unloadable) -> Self {
        Box::new(VerifyError::Unloadable)
    }
}

/// Returns a [`VerifyError::Rejected`] with a formatted cause.
macro_rules! reject {
    ($($cause:tt)*) => { return Err($crate::VerifyError::rejected(format_args!($($cause)*))) };
}
pub(super) use reject;
