//! `strewn audit`.

use std::path::PathBuf;

use strewn_geometry::audit::audit;

use crate::{Outcome, glb};

/// The most faults that are listed for one model.
const MOST_LISTED: usize = 40;

/// What to print, and the worst outcome.
pub fn run(files: &[PathBuf]) -> (Vec<String>, Outcome) {
    let (mut lines, mut outcome) = (Vec::new(), Outcome::Done);
    for file in files {
        let Ok(models) = glb::read(file).inspect_err(|error| eprintln!("error: {}: {error:#}", file.display())) else {
            outcome = Outcome::BadInput;
            continue;
        };
        let before = lines.len();
        for model in &models {
            let findings = audit(&model.mesh);
            let listed = findings.iter().take(MOST_LISTED);
            lines.extend(
                listed
                    .map(|finding| format!("{}: mesh {}: {finding}", file.display(), model.name_at(finding.triangle))),
            );
            lines.extend(
                (findings.len() > MOST_LISTED)
                    .then(|| format!("{}: and {} more", file.display(), findings.len() - MOST_LISTED)),
            );
        }
        if lines.len() > before {
            outcome = outcome.max(Outcome::Faults);
        } else {
            let triangles: usize = models.iter().map(|model| model.mesh.triangles.len()).sum();
            lines.push(format!("{}: sound, {triangles} triangles in all", file.display()));
        }
    }
    (lines, outcome)
}
