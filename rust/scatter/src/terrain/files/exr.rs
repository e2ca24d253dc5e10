//! OpenEXR files, whose samples are read as they are.
//!
//! A channel's name may start with its layer's, as in Blender's `ViewLayer.Combined.R`, and a file may have several parts.

use std::io::Cursor;

use exr::meta::MetaData;
use exr::prelude::{FlatSamples, ReadChannels, ReadLayers};
use glam::UVec2;

use super::MOST_FILE_BYTES;
use super::grey::Heights;
use crate::terrain::Pixels;
use crate::terrain::{Picture, Samples};

/// Words in the name of a layer or channel that holds heights.
const HEIGHT_WORDS: [&str; 3] = ["height", "elevation", "displace"];

struct Channel {
    /// With its part's name before it.
    layer: String,
    name: String,
    /// Whether its own name has no layer in it.
    is_plain: bool,
    size: UVec2,
    samples: FlatSamples,
}

impl Channel {
    fn full_name(&self) -> String {
        format!("{}.{}", self.layer, self.name).trim_start_matches('.').to_owned()
    }

    fn is_called(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.name.eq_ignore_ascii_case(name))
    }

    /// How likely it is to hold the heights, where lower is likelier.
    fn rank(&self) -> u8 {
        let (full_name, is_picture) = (self.full_name().to_lowercase(), self.is_called(&["R", "Y", "red"]));
        if self.is_called(&["A", "alpha", "G", "B", "green", "blue"]) {
            6
        } else if is_picture && self.layer.is_empty() {
            0
        } else if HEIGHT_WORDS.iter().any(|word| full_name.contains(word)) {
            1
        } else if is_picture && full_name.contains("combined") {
            2
        } else if is_picture && self.is_plain {
            3
        } else if self.is_called(&["R", "red"]) {
            4
        } else {
            5
        }
    }

    fn values(&self) -> Result<impl Iterator<Item = f32>, String> {
        let is_whole = self.samples.len() == self.size.element_product() as usize;
        is_whole.then(|| self.samples.values_as_f32()).ok_or(format!("its channel {} is subsampled", self.full_name()))
    }

    fn has_the_samples_of(&self, other: &Self) -> bool {
        let bits = [self, other].map(|channel| channel.samples.values_as_f32().map(f32::to_bits));
        let [own, others] = bits;
        self.size == other.size && own.eq(others)
    }
}

fn damaged(error: exr::error::Error) -> String {
    format!("it is a damaged EXR, or of a kind that cannot be read: {error}. Save it with ZIP compression")
}

fn decode(bytes: &[u8]) -> Result<Vec<Channel>, String> {
    let mut decoded_bytes = 0;
    for header in MetaData::read_from_buffered(bytes, false).map_err(damaged)?.headers {
        let size = header.layer_size;
        let sides = UVec2::from([size.0, size.1].map(|side| side.min(1 << 30) as u32));
        Pixels::check_size(sides).map_err(|error| error.to_string())?;
        decoded_bytes += size.area() * header.channels.bytes_per_pixel;
    }
    if decoded_bytes > MOST_FILE_BYTES {
        return Err("it is too large. Save only one channel".into());
    }
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels().all_layers();
    let image = reader.all_attributes().non_parallel().from_buffered(Cursor::new(bytes)).map_err(damaged)?;
    let mut channels = Vec::new();
    for part in image.layer_data {
        let part_name = part.attributes.layer_name.map(|name| name.to_string());
        for channel in part.channel_data.list {
            let stored_name = channel.name.to_string();
            let (layer, name) =
                stored_name.rsplit_once('.').unwrap_or((part_name.as_deref().unwrap_or(""), &stored_name));
            channels.push(Channel {
                layer: layer.into(),
                name: name.into(),
                is_plain: name == stored_name,
                size: UVec2::new(part.size.0 as u32, part.size.1 as u32),
                samples: channel.sample_data,
            });
        }
    }
    Ok(channels)
}

/// The index of the channel that holds the heights, or a map's red. Equally likely channels must agree.
fn main_channel(channels: &[Channel]) -> Result<usize, String> {
    let best = (0..channels.len()).min_by_key(|&index| channels[index].rank()).ok_or("it has no channels")?;
    let rivals = channels[best + 1..].iter().filter(|other| other.rank() == channels[best].rank());
    let differing: Vec<_> = rivals.filter(|other| !other.has_the_samples_of(&channels[best])).take(8).collect();
    if differing.is_empty() {
        return Ok(best);
    }
    let names: Vec<_> = [&channels[best]].into_iter().chain(differing).map(Channel::full_name).collect();
    Err(format!("any of its channels {} could be the one to read. Save only that one", names.join(", ")))
}

pub fn heights(bytes: &[u8]) -> Result<Heights, String> {
    let mut channels = decode(bytes)?;
    let main = channels.swap_remove(main_channel(&channels)?);
    drop(channels);
    let size = main.size;
    let values = match main.samples {
        FlatSamples::F32(values) if values.len() == size.element_product() as usize => values,
        _ => main.values()?.collect(),
    };
    Ok(Heights::new(size, move |index| values[index]).without_markers())
}

pub fn channel(bytes: &[u8], rgba_channel: usize) -> Result<Picture, String> {
    let channels = decode(bytes)?;
    let main = &channels[main_channel(&channels)?];
    let names = [["R", "red"], ["G", "green"], ["B", "blue"], ["A", "alpha"]][rgba_channel];
    let named =
        channels.iter().find(|other| (&other.layer, other.size) == (&main.layer, main.size) && other.is_called(&names));
    let values = match named {
        Some(named) => Samples::of_shares(named.values()?),
        None if rgba_channel == 3 => Samples::of_shares(main.values()?.map(|_| 1.0)),
        None => Samples::of_shares(main.values()?),
    };
    Ok(Picture { size: main.size, values })
}

/// Judged by its header alone.
pub fn is_grey(bytes: &[u8]) -> bool {
    let headers = MetaData::read_from_buffered(bytes, false).map(|data| data.headers);
    headers.is_ok_and(|headers| headers.iter().all(|header| header.channels.list.len() < 3))
}
