//! Judges a Godot log. Godot exits with 0 after a script error, so its status proves little.

/// A test prints this, and then some text, before each error that it causes on purpose.
const EXPECTATION: &str = "EXPECT ERROR: ";
/// Warnings that are no fault of ours.
const HARMLESS: [&str; 3] = [
    // From a software renderer and a bare X server.
    "Could not set V-Sync mode",
    "XOpenIM failed",
    // The tests tick physics flat out, which on two cores can outrun Godot's job threads. It waits, and goes on.
    "Jolt Physics job system exceeded the maximum number of jobs",
];

/// Every error, warning and leak that was not expected, and every expected error that did not come.
pub fn faults(log: &str) -> Vec<String> {
    let mut expected: Vec<&str> = log.lines().filter_map(|line| line.strip_prefix(EXPECTATION)).collect();
    let mut faults = Vec::new();
    for line in log.lines().filter(|line| !line.starts_with(EXPECTATION)) {
        let alarming = ["ERROR:", "WARNING:", "FAILED ", "panicked", "leaked", "handle_crash"]
            .iter()
            .any(|word| line.contains(word));
        if !alarming || HARMLESS.iter().any(|text| line.contains(text)) {
            continue;
        }
        match expected.iter().position(|text| line.contains(text)) {
            Some(index) => drop(expected.remove(index)),
            None => faults.push(line.to_owned()),
        }
    }
    faults.extend(expected.iter().map(|text| format!("an error was expected, and did not come: {text}")));
    faults
}

/// How many tests passed, if the run reached its closing line, ran some, and none failed.
pub fn passed(log: &str) -> Option<usize> {
    let mut counts = log.lines().rev().filter_map(|line| line.strip_suffix(" passed, 0 failed")?.parse().ok());
    counts.next().filter(|&count| count > 0)
}
