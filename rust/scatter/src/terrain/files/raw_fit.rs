//! Judges whether a raw file reads as ground in its default format, and finds the format and width that fit it.
//!
//! Ground is continuous: neighbouring heights are much closer than distant ones. A wrong sample size, byte order, sign
//! or width breaks that, each in its own way. The tests look at blocks spread over all of the file that is not flat, so
//! neither a wide sea nor a large file hides the evidence. Where two readings are about as good, the default wins.
//! Nothing here changes how a file is read: it can only refuse, and `raw_format` overrules it.

use half::f16;

use super::grey::is_no_data_marker;
use super::raw::RawFormat::{self, *};
use super::raw::fitting_width;
use crate::limits;

/// Every pixel size that is tried divides this many bytes.
const PIXEL_PERIOD: usize = 48;
const BLOCK_BYTES: usize = 4 * PIXEL_PERIOD;
const MOST_BLOCKS: usize = 1024;
/// A shorter file says too little to be judged.
const FEWEST_BYTES: usize = 128;
/// So does one with fewer changes from one sample to the next.
const FEWEST_STEPS: usize = 16;
/// No width is suggested that is more than this many times the depth.
const MOST_ASPECT: usize = 64;
/// Another reading must be this many times smoother than the default. Skipping every other sample, as a reading of twice
/// the true size does, makes even jagged ground 1.4 times as rough.
const CLEARLY: f64 = 1.25;
/// White noise has a roughness of 1, and ground that is only 16 pixels wide has up to 0.5.
const NOISE: f64 = 0.8;
/// A step between 16-bit neighbours that is taken as wrapping round, and not as a cliff.
const WRAP: u16 = 0xC000;
/// The codes of half floats that share an exponent.
const HALF_OCTAVE: u16 = 1024;

/// One way to read a file. With several channels, only the first is looked at.
#[derive(Clone, Copy, PartialEq)]
struct Reading {
    format: RawFormat,
    channels: usize,
}

impl Reading {
    fn grey(format: RawFormat) -> Self {
        Self { format, channels: 1 }
    }

    fn pixel_bytes(self) -> usize {
        self.format.bytes() * self.channels
    }
}

/// The mean of the numbers that are not NaN. It is NaN if there are none.
fn mean(numbers: impl Iterator<Item = f64>) -> f64 {
    let known = numbers.filter(|number| !number.is_nan());
    let (sum, count) = known.fold((0.0, 0.0), |(sum, count), number| (sum + number, count + 1.0));
    sum / count
}

/// A file, and the blocks of it that are looked at.
struct Survey<'a> {
    bytes: &'a [u8],
    block_starts: Vec<usize>,
    /// Its width if its samples have 16 bits, or else more than it has samples. The ground may jump from row to row.
    word_width: usize,
}

impl<'a> Survey<'a> {
    fn new(bytes: &'a [u8], raw_width: u32) -> Self {
        let all = || (0..bytes.len()).step_by(BLOCK_BYTES);
        let is_flat = |start: usize| {
            let block = &bytes[start..bytes.len().min(start + BLOCK_BYTES + PIXEL_PERIOD)];
            block.len() <= PIXEL_PERIOD || block[PIXEL_PERIOD..] == block[..block.len() - PIXEL_PERIOD]
        };
        let varied: Vec<usize> = all().filter(|&start| !is_flat(start)).collect();
        let count = varied.len().min(MOST_BLOCKS);
        // An even stride could fall on the same columns of every row, so each pick is offset within its share.
        let pick = |index: usize| {
            let [first, end] = [index, index + 1].map(|share| share * varied.len() / count);
            varied[first + index * 7919 % (end - first)]
        };
        let word_width = fitting_width(bytes.len() / 2, raw_width).filter(|&width| width > 0).unwrap_or(usize::MAX);
        Self { bytes, block_starts: (0..count).map(pick).collect(), word_width }
    }

    /// The offset of each pixel in the blocks that has another pixel `ahead` bytes after it.
    fn offsets(&self, pixel_bytes: usize, ahead: usize) -> impl Iterator<Item = usize> + Clone {
        let end = (self.bytes.len() + 1).saturating_sub(ahead + pixel_bytes);
        self.block_starts.iter().flat_map(move |&start| (start..end.min(start + BLOCK_BYTES)).step_by(pixel_bytes))
    }

    /// NaN where there is no data.
    fn height(&self, format: RawFormat, offset: usize) -> f64 {
        let value = format.value(&self.bytes[offset..]);
        if value.is_finite() && !is_no_data_marker(value) { value.into() } else { f64::NAN }
    }

    /// The mean difference between heights that are `pixels` apart, from the pixels whose numbers `from` accepts.
    fn step(&self, reading: Reading, pixels: usize, from: impl Fn(usize) -> bool) -> f64 {
        let (format, size) = (reading.format, reading.pixel_bytes());
        let offsets = self.offsets(size, pixels * size).filter(|offset| from(offset / size));
        mean(offsets.map(|offset| (self.height(format, offset) - self.height(format, offset + pixels * size)).abs()))
    }

    fn heights(&self, reading: Reading) -> impl Iterator<Item = f64> {
        self.offsets(reading.pixel_bytes(), 0).map(move |offset| self.height(reading.format, offset))
    }

    /// The mean difference between any two heights.
    fn spread(&self, reading: Reading) -> f64 {
        let heights: Vec<f64> = self.heights(reading).collect();
        let shuffled = |index: usize| heights[(index as u64 * 2_654_435_761 % heights.len() as u64) as usize];
        mean(heights.iter().enumerate().map(|(index, height)| (height - shuffled(index + 1)).abs()))
    }

    /// The difference between neighbours, as a share of the difference between any two pixels. A reading that cannot be
    /// ground has an infinite one.
    fn roughness(&self, reading: Reading) -> f64 {
        let is_absurd = |height: f64| height.abs() > 1e6 || (1e-45..1e-12).contains(&height.abs());
        let absurd_share = || mean(self.heights(reading).map(|height| is_absurd(height).into()));
        if !self.bytes.len().is_multiple_of(reading.pixel_bytes())
            || reading.format.bytes() == 4 && absurd_share() > 0.05
        {
            return f64::INFINITY;
        }
        // The worse of odd and even pixels counts, since the two halves of a wider sample can be alike.
        let [even, odd] = [0, 1].map(|parity| self.step(reading, 1, |pixel| pixel % 2 == parity));
        let roughness = even.max(odd) / self.spread(reading);
        let is_times_257 = reading == Reading::grey(Uint8) && even * 8.0 < odd;
        if roughness.is_nan() || is_times_257 { f64::INFINITY } else { roughness }
    }

    /// Each pair of neighbouring 16-bit samples.
    fn word_pairs(&self, order: RawFormat) -> impl Iterator<Item = [u16; 2]> + Clone {
        self.offsets(2, 2).map(move |offset| [offset, offset + 2].map(|at| order.word(&self.bytes[at..])))
    }

    /// The roughness of 16-bit samples in the byte order of `formats`, which are unsigned and signed.
    fn word_roughness(&self, formats: [RawFormat; 2]) -> f64 {
        let [unsigned, signed] = formats.map(|format| self.roughness(Reading::grey(format)));
        unsigned.min(signed)
    }

    /// Whether the first byte of each 16-bit sample is its high byte. Where a high byte changes, the whole sample takes
    /// a small step. A constant first byte, as in 8-bit values times 256, is no evidence.
    fn is_big_endian(&self) -> bool {
        let changes = self.word_pairs(Uint16Le).filter(|[a, b]| *a as u8 != *b as u8);
        let wrapped = |a: u16, b: u16| f64::from(a.wrapping_sub(b).cast_signed().unsigned_abs());
        let little = mean(changes.clone().map(|[a, b]| wrapped(a, b)));
        let big = mean(changes.clone().map(|[a, b]| a.swap_bytes().abs_diff(b.swap_bytes()).into()));
        // Signed integers and half floats jump at every coast, which only a wrapped difference forgives.
        let big_wrapped = mean(changes.map(|[a, b]| wrapped(a.swap_bytes(), b.swap_bytes())));
        let is_smoother = || {
            let big = self.word_roughness([Uint16Be, Int16Be]).min(self.roughness(Reading::grey(Float16Be)));
            big * CLEARLY < self.word_roughness([Uint16Le, Int16Le])
        };
        // Random bytes take steps of 16,384, so a cliff between two levels is no evidence either.
        big * 2.0 < little.min(16_384.0) || big_wrapped * 2.0 < little && is_smoother()
    }

    /// Whether the ground passes smoothly through zero into negative numbers, or has -32768 for voids. A seabed may be
    /// a few pixels, so this looks at every one.
    fn is_signed(&self, unsigned: RawFormat) -> bool {
        let (mut wraps, mut smooth_wraps, mut signed_wraps, mut voids, mut near_voids) = (0_u64, 0, 0, 0, 0);
        let step = |a: u16, b: u16| u32::from(a.wrapping_sub(b).cast_signed().unsigned_abs());
        let mut words = self.bytes.chunks_exact(2).map(|word| unsigned.word(word));
        let [mut before, mut previous] = [words.next().unwrap_or_default(); 2];
        for (index, word) in (1..).zip(words) {
            voids += u64::from(word == 0x8000);
            near_voids += u64::from(word != 0x8000 && word.abs_diff(0x8000) < 0x4000);
            signed_wraps +=
                u64::from((word ^ 0x8000).abs_diff(previous ^ 0x8000) > WRAP && index % self.word_width != 0);
            if word.abs_diff(previous) > WRAP {
                wraps += 1;
                smooth_wraps += u64::from(step(word, previous) <= 8 * step(previous, before).max(256));
            }
            (before, previous) = (previous, word);
        }
        let is_mask = || self.word_pairs(unsigned).all(|[word, _]| word == 0 || word == u16::MAX);
        let crosses_zero = smooth_wraps > 2 * signed_wraps && smooth_wraps * 16 >= wraps && !is_mask();
        let has_slopes = || self.word_pairs(unsigned).any(|[a, b]| a != b && a.abs_diff(b) < 0x1000);
        crosses_zero || voids > 0 && near_voids == 0 && has_slopes()
    }

    /// Codes for each pixel on the way from `offset` by `stride` bytes, until the slope is clear. All must share an exponent.
    fn slope_within_octave(&self, order: RawFormat, offset: usize, stride: isize) -> Option<f64> {
        let code = |pixels: isize| {
            let at = offset.checked_add_signed(pixels * stride)?;
            Some(order.word(self.bytes.get(at..at + 2)?))
        };
        let first = code(0)?;
        for pixels in 1..=64 {
            let next = code(pixels).filter(|next| next / HALF_OCTAVE == first / HALF_OCTAVE)?;
            if next.abs_diff(first) >= 16 {
                return Some(f64::from(next.abs_diff(first)) / pixels as f64);
            }
        }
        None
    }

    /// Whether the samples are half floats. Read as integers those are smooth too, but every slope halves where the
    /// exponent goes up.
    fn is_half(&self, unsigned: RawFormat) -> bool {
        let is_infinite_or_odd_nan = |word: u16| (0x7C00..0x7E00).contains(&(word & 0x7FFF));
        let words = self.word_pairs(unsigned).map(|[word, _]| word);
        // Over less than an octave, a hill's own curve could pass for the bend.
        let is_narrow = words.clone().max().zip(words.clone().min()).is_none_or(|(high, low)| high - low < HALF_OCTAVE);
        let is_tiny = words.clone().all(|word| word & 0x7FFF < f16::from_f32(0.02).to_bits());
        if is_narrow || is_tiny || words.clone().any(is_infinite_or_odd_nan) {
            return false;
        }
        // Columns vote as well as rows.
        let width = self.evident_width(Reading::grey(unsigned)).or(fitting_width(self.bytes.len() / 2, 0));
        let (mut halved, mut even) = (0.0, 0.0_f64);
        for stride in [Some(2), width.map(|width| width * 2)].into_iter().flatten() {
            for offset in self.offsets(2, stride) {
                let ends = [(offset, -(stride as isize)), (offset + stride, stride as isize)];
                let [a, b] = ends.map(|(at, _)| unsigned.word(&self.bytes[at..]) / HALF_OCTAVE);
                // Exponents 0 and 1 have the same spacing.
                if a.abs_diff(b) != 1 || a.min(b) % 32 == 0 {
                    continue;
                }
                let slopes = ends.map(|(at, away)| self.slope_within_octave(unsigned, at, away));
                if let [Some(first), Some(second)] = slopes {
                    let ratio = if a < b { first / second } else { second / first };
                    *(if ratio > std::f64::consts::SQRT_2 { &mut halved } else { &mut even }) += 1.0;
                }
            }
        }
        // Integers get under half of the votes. A lead of three standard deviations is enough by itself, and jagged ground,
        // whose vote is close, needs the second test too.
        let is_close = halved >= 8.0 && halved > 0.8 * even;
        halved - even > 3.0 * (halved + even).sqrt() || is_close && self.has_even_slopes_as_half(unsigned)
    }

    /// Whether slopes depend less on height when the samples are half floats than when they are integers. It compares the
    /// likelihoods of the two, for steps that have a Laplace distribution.
    fn has_even_slopes_as_half(&self, order: RawFormat) -> bool {
        let octave = |word: u16| (word / HALF_OCTAVE % 32).max(1);
        let pairs = self.word_pairs(order).filter(|[a, b]| a != b && a.abs_diff(*b) < HALF_OCTAVE);
        let as_integers = mean(pairs.clone().map(|[a, b]| a.abs_diff(b).into()));
        let as_half =
            mean(pairs.clone().map(|[a, b]| f64::from(a.abs_diff(b)) * f64::from(1_u32 << octave(a.midpoint(b)))));
        libm::log2(as_half / as_integers) < mean(pairs.map(|[a, b]| octave(a.midpoint(b)).into()))
    }

    /// The 16-bit format that fits best.
    fn word_format(&self) -> RawFormat {
        let [unsigned, signed, half] =
            if self.is_big_endian() { [Uint16Be, Int16Be, Float16Be] } else { [Uint16Le, Int16Le, Float16Le] };
        if self.is_signed(unsigned) {
            // A ramp whose steps are a power of two also passes for signed in the wrong byte order, but with a cliff.
            let swapped = if unsigned == Uint16Le { Uint16Be } else { Uint16Le };
            let within_rows = |format: RawFormat| {
                let reading = Reading::grey(format);
                self.step(reading, 1, |pixel| (pixel + 1) % self.word_width != 0) / self.spread(reading)
            };
            if within_rows(swapped) * CLEARLY < within_rows(signed) { swapped } else { signed }
        } else if self.is_half(unsigned) {
            half
        } else {
            unsigned
        }
    }

    /// The reading that is most like ground, with its roughness.
    fn best_reading(&self, default: RawFormat) -> (Reading, f64) {
        let word = self.word_format();
        let rate = |reading: Reading| (reading, self.roughness(reading));
        // Few files make sensible floats by chance, so floats win a tie against anything but the default.
        let for_floats = if word == default { CLEARLY } else { 0.9 };
        let greys = [(word, CLEARLY), (Float32Le, for_floats), (Float32Be, for_floats), (Uint8, CLEARLY)];
        let greys = greys.map(|(format, margin)| (Reading::grey(format), margin));
        let colours = [Uint8, Uint16Le, Uint16Be, Float32Le, Float32Be]
            .into_iter()
            .flat_map(|format| (2..=4).map(move |channels| (Reading { format, channels }, 2.0)));
        let mut best = rate(Reading::grey(if default.bytes() == 2 { word } else { default }));
        for (reading, margin) in greys.into_iter().chain(colours) {
            let rival = rate(reading);
            // Two 8-bit channels are a 16-bit sample's bytes, so they prove nothing.
            if rival.1 * margin < best.1 && reading != (Reading { format: Uint8, channels: 2 }) {
                best = rival;
            }
        }
        let ends_in_full_alpha =
            |&size: &usize| self.offsets(size, 0).all(|offset| self.bytes[offset + size - 1] == 255);
        if let (1, Some(channels)) = (best.0.channels, [2, 4].into_iter().find(ends_in_full_alpha)) {
            best = rate(Reading { format: Uint8, channels });
        }
        best
    }

    /// The width at which a row is most like the next, if rows are more alike at that width than at half of it.
    fn evident_width(&self, reading: Reading) -> Option<usize> {
        let count = self.bytes.len() / reading.pixel_bytes();
        let most = limits::HEIGHTMAP_PIXELS.max as usize;
        // Ground that repeats down its length would line up perfectly as a few very long rows.
        let widest = most.min((count * MOST_ASPECT).isqrt());
        let widths = (4..=widest).filter(|&width| count.is_multiple_of(width) && (2..=most).contains(&(count / width)));
        let step = |pixels: usize| self.step(reading, pixels, |_| true);
        let mut steps: Vec<_> = widths.map(|width| (width, step(width))).collect();
        steps.sort_by(|a, b| a.1.total_cmp(&b.1));
        let is_dip = |&(width, own): &(usize, f64)| {
            [width / 2, width - width / 3].into_iter().all(|less| own * CLEARLY < step(less))
        };
        steps.into_iter().find(is_dip).map(|(width, _)| width)
    }

    /// A width that fits clearly better than `width`.
    fn better_width(&self, reading: Reading, width: usize) -> Option<usize> {
        self.evident_width(reading).filter(|&rival| {
            // A pattern that repeats within each row also looks narrower, except across the true ends of the rows.
            let from = |pixel: usize| pixel % width + rival >= width;
            self.step(reading, rival, from) * CLEARLY < self.step(reading, width, from)
        })
    }

    /// The channels of a file of grey pixels that are stored as RGB or RGBA, or else 1.
    fn repeated_channels(&self, format: RawFormat) -> usize {
        let grey = Reading::grey(format);
        let repeats = |&count: &usize| self.step(grey, 1, |pixel| pixel % count != count - 1) == 0.0;
        [4, 3].into_iter().find(repeats).filter(|_| self.evident_width(grey).is_some()).unwrap_or(1)
    }

    /// A sentence about `raw_width`.
    fn width_advice(&self, format: RawFormat) -> String {
        let reading = Reading::grey(format);
        let likeliest = match fitting_width(self.bytes.len() / format.bytes(), 0) {
            Some(side) => self.better_width(reading, side).or(Some(side)),
            None => self.evident_width(reading),
        };
        let hint = likeliest.map(|width| format!(", which is most likely {width}"));
        format!("Set raw_width to its width{}", hint.unwrap_or_default())
    }
}

/// A sentence that says what to set `raw_width` to, for a file in `format`.
pub fn width_advice(bytes: &[u8], format: RawFormat) -> String {
    Survey::new(bytes, 0).width_advice(format)
}

/// Refuses a file that does not read as ground in its `default` format and at `raw_width`, and says what would fit.
pub fn check(bytes: &[u8], default: RawFormat, raw_width: u32) -> Result<(), String> {
    let survey = Survey::new(bytes, raw_width);
    if bytes.len() < FEWEST_BYTES || survey.word_pairs(Uint16Le).filter(|[a, b]| a != b).count() < FEWEST_STEPS {
        return Ok(());
    }
    let (Reading { format, channels }, roughness) = survey.best_reading(default);
    let width = fitting_width(bytes.len() / default.bytes(), raw_width);
    let is_default = format == default && channels == 1;
    // A few spikes on level ground are as rough as noise.
    let is_noise = roughness > NOISE && mean(survey.word_pairs(Uint16Le).map(|[a, b]| (a != b).into())) > 0.5;
    if is_default && !is_noise && width.is_some_and(|width| survey.better_width(Reading::grey(format), width).is_none())
    {
        return Ok(());
    }
    let channels = if channels == 1 { survey.repeated_channels(format) } else { channels };
    let not_default = format!("it does not read as ground in the default format, {}", default.description());
    if is_noise {
        Err(format!("{not_default}, or in any other. To read it all the same, set raw_format"))
    } else if channels > 1 {
        Err(format!("{not_default}. It seems to have several channels. Export one grey channel"))
    } else if !is_default {
        let (looks, constant, advice) = (format.description(), format.constant(), survey.width_advice(format));
        Err(format!("{not_default}. It looks like {looks}, so set raw_format to {constant}. {advice}"))
    } else if let Some(width) = width {
        let (advice, constant) = (survey.width_advice(format), format.constant());
        Err(format!(
            "its rows do not line up at a width of {width}. {advice}. To keep {width}, set raw_format to {constant}"
        ))
    } else {
        // Reading it reports the width.
        Ok(())
    }
}
