//! The one place where bytes become text.

use std::borrow::Cow;
use std::path::Path;

use crate::Error;

/// Reads a text file in UTF-8, or in the UTF-16 that Windows tools write. `what` says what it should be.
pub fn read_text(path: &Path, what: &str) -> Result<String, Error> {
    let bytes = super::read(path, what)?;
    Text::decode(&bytes).exact().map(str::to_owned).map_err(|cause| Error::new(path, format!("the {what} is {cause}")))
}

pub(crate) struct Text<'a> {
    /// With U+FFFD for each byte that is no text.
    pub lossy: Cow<'a, str>,
    /// Where the first of those is.
    pub fault: Option<String>,
}

impl<'a> Text<'a> {
    /// A byte-order mark picks the encoding, and is left out.
    pub fn decode(bytes: &'a [u8]) -> Self {
        let (lossy, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        let line = || lossy.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)).unwrap_or(0) + 1;
        let fault = is_malformed.then(|| format!("not {} text, at line {}", encoding.name(), line()));
        Self { lossy, fault }
    }

    pub fn exact(&self) -> Result<&str, String> {
        self.fault.as_ref().map_or(Ok(&self.lossy), |fault| Err(format!("{fault}: save it as UTF-8")))
    }
}
