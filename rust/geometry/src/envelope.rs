//! The framing of every save: a signature, a version byte, a record in postcard's format, and a CRC-32 of those three.

use std::cmp::Ordering;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Why saved bytes cannot be read.
#[derive(Debug, thiserror::Error, PartialEq)]
#[allow(missing_docs, reason = "each message says it")]
pub enum EnvelopeError {
    #[error("they did not come from {0}")]
    Unknown(&'static str),
    #[error("they are damaged or cut short: {0}")]
    Damaged(String),
    #[error("they were saved by a newer Strewn. Update the addon")]
    Newer,
}

/// One save format.
pub struct Envelope {
    /// The first bytes of every save in this format.
    pub signature: &'static [u8; 8],
    /// The version that is written, and the only one that [`Self::read`] accepts.
    pub version: u8,
    /// The method or action that makes such saves, for error messages.
    pub maker: &'static str,
}

impl Envelope {
    /// The bytes of a save that holds `record`.
    pub fn write(&self, record: &impl Serialize) -> Vec<u8> {
        let header = [&self.signature[..], &[self.version]].concat();
        let mut bytes = postcard::to_extend(record, header).expect("plain numbers can always be written");
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// The version of a save whose signature and checksum are right.
    pub fn version_of(&self, bytes: &[u8]) -> Result<u8, EnvelopeError> {
        self.split(bytes).map(|(version, _)| version)
    }

    /// The record in a save of the current version.
    pub fn read<T: DeserializeOwned>(&self, bytes: &[u8]) -> Result<T, EnvelopeError> {
        let (version, body) = self.split(bytes)?;
        match version.cmp(&self.version) {
            Ordering::Greater => Err(EnvelopeError::Newer),
            Ordering::Less => Err(EnvelopeError::Damaged(format!("no Strewn has written version {version}"))),
            Ordering::Equal => postcard::from_bytes(body).map_err(|error| EnvelopeError::Damaged(error.to_string())),
        }
    }

    /// Checks the signature and the checksum, and gives the version and the record's bytes.
    fn split<'a>(&self, bytes: &'a [u8]) -> Result<(u8, &'a [u8]), EnvelopeError> {
        let damaged = |how: &str| EnvelopeError::Damaged(how.into());
        let rest = bytes.strip_prefix(self.signature).ok_or(EnvelopeError::Unknown(self.maker))?;
        let (rest, sum) = rest.split_last_chunk().ok_or_else(|| damaged("the checksum is missing"))?;
        if crc32fast::hash(&bytes[..bytes.len() - sum.len()]) != u32::from_le_bytes(*sum) {
            return Err(damaged("the checksum is wrong"));
        }
        rest.split_first().map(|(&version, body)| (version, body)).ok_or_else(|| damaged("the version is missing"))
    }
}
