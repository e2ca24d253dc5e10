//! Seeded damage to files, for fuzzing their readers.

use serde_json::{Value, json};
use strewn_geometry::{Hash, Random};

/// One case's dice.
pub struct Spoiler(Random);

impl Spoiler {
    /// Each with its number. `$STREWN_FUZZ` multiplies how many there are.
    pub fn cases(usual: u64) -> impl Iterator<Item = (u64, Self)> {
        let times = std::env::var("STREWN_FUZZ").map_or(1, |own| own.parse().expect("STREWN_FUZZ is a whole number"));
        (0..usual * times).map(|case| (case, Self(Random::new(Hash::new(case)))))
    }

    /// Less than `count`, which is not 0.
    pub fn below(&mut self, count: usize) -> usize {
        (self.0.between(0.0, count as f32) as usize).min(count - 1)
    }

    /// Changes, cuts or repeats a few runs, most often near the start.
    pub fn bytes(&mut self, good: &[u8]) -> Vec<u8> {
        const ODD: [&[u8]; 8] = [
            &[0; 4],
            &[0xff; 4],
            &[0xff, 0xff, 0xff, 0xff, 0x0f],
            &[0, 0, 0xc0, 0x7f],
            &[0, 0, 0x80, 0x7f],
            &[0, 0, 0x40, 0],
            b"[{[{",
            b"&a [*a]",
        ];
        let mut bytes = good.to_vec();
        for _ in 0..=self.below(3) {
            let reach = [bytes.len(), bytes.len().min(320)][self.below(2)];
            let at = self.below(reach + 1);
            let (end, odd) = (bytes.len().min(at + 1 + self.below(12)), ODD[self.below(ODD.len())]);
            let (end, new) = match self.below(8) {
                0 => (end, Vec::new()),
                1 => (end, bytes[at..end].repeat(1 << self.below(10))),
                2 | 3 => (bytes.len().min(at + odd.len()), odd.into()),
                _ => (bytes.len().min(at + 1), vec![self.below(256) as u8]),
            };
            bytes.splice(at..end, new);
        }
        bytes
    }

    /// Changes a value or two, anywhere in it. Most changes keep its shape, so that they get past the parser.
    pub fn json(&mut self, good: &Value) -> Value {
        let (mut all, mut spoiled) = (Vec::new(), good.clone());
        pointers(good, String::new(), &mut all);
        for _ in 0..=self.below(2) {
            let other = good.pointer(&all[self.below(all.len())]).cloned().unwrap_or_default();
            let Some(own) = spoiled.pointer_mut(&all[self.below(all.len())]) else { continue };
            let (choice, factor) = (self.below(12), [0.0, -1.0, 1e-3, 0.3, 3.0, 30.0, 1e3, 1e9, 1e38][self.below(9)]);
            match own {
                _ if choice == 0 => *own = other,
                Value::Number(number) => {
                    let new = number.as_f64().filter(|_| choice > 2).unwrap_or(1.0) * factor;
                    *own = if number.is_f64() { json!(new) } else { json!(new as i64) };
                }
                Value::Array(items) if choice < 5 => items.truncate(choice - 1),
                Value::Array(items) => *items = items.iter().cycle().take(1 << (choice - 4)).cloned().collect(),
                Value::Object(fields) if !fields.is_empty() => {
                    drop(fields.remove(&fields.keys().nth(choice % fields.len()).cloned().unwrap_or_default()))
                }
                Value::Bool(is) => *is = !*is,
                _ => *own = [other, json!(""), json!(null), json!("\u{0}é\"")][choice % 4].take(),
            }
        }
        spoiled
    }
}

fn pointers(value: &Value, path: String, all: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(index, own)| pointers(own, format!("{path}/{index}"), all))
        }
        Value::Object(fields) => fields.iter().for_each(|(name, own)| pointers(own, format!("{path}/{name}"), all)),
        _ => {}
    }
    all.push(path);
}
