//! How stored bytes are framed: a signature, a version, a record in postcard's format, and a CRC-32 of all that.

use std::cmp::Ordering;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Why bytes cannot be read.
#[derive(Debug, thiserror::Error, PartialEq)]
#[allow(missing_docs, reason = "each message says it")]
pub enum BlobError {
    #[error("they did not come from {0}")]
    Unknown(&'static str),
    #[error("they are damaged or cut short: {0}")]
    Damaged(String),
    #[error("they were saved by a newer Strewn. Update the addon")]
    Newer,
}

/// One kind of stored bytes.
pub(crate) struct Seal {
    pub signature: &'static [u8; 8],
    pub version: u8,
    /// What users know as the maker of such bytes.
    pub maker: &'static str,
}

impl Seal {
    pub fn close(&self, record: &impl Serialize) -> Vec<u8> {
        let header = [&self.signature[..], &[self.version]].concat();
        let mut bytes = postcard::to_extend(record, header).expect("plain numbers can always be written");
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// The version of bytes whose signature and checksum are right.
    pub fn version_of(&self, bytes: &[u8]) -> Result<u8, BlobError> {
        self.unwrap(bytes).map(|(version, _)| version)
    }

    /// The record in bytes of this seal's own version.
    pub fn open<T: DeserializeOwned>(&self, bytes: &[u8]) -> Result<T, BlobError> {
        let (version, body) = self.unwrap(bytes)?;
        match version.cmp(&self.version) {
            Ordering::Greater => Err(BlobError::Newer),
            Ordering::Less => Err(BlobError::Damaged(format!("no Strewn has written version {version}"))),
            Ordering::Equal => postcard::from_bytes(body).map_err(|error| BlobError::Damaged(error.to_string())),
        }
    }

    fn unwrap<'a>(&self, bytes: &'a [u8]) -> Result<(u8, &'a [u8]), BlobError> {
        let damaged = |how: &str| BlobError::Damaged(how.into());
        let rest = bytes.strip_prefix(self.signature).ok_or(BlobError::Unknown(self.maker))?;
        let (rest, sum) = rest.split_last_chunk().ok_or_else(|| damaged("the checksum is missing"))?;
        if crc32fast::hash(&bytes[..bytes.len() - sum.len()]) != u32::from_le_bytes(*sum) {
            return Err(damaged("the checksum is wrong"));
        }
        rest.split_first().map(|(&version, body)| (version, body)).ok_or_else(|| damaged("the version is missing"))
    }
}
