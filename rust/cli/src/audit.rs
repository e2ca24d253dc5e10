//! `strewn audit`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use strewn_geometry::audit::audit;

use crate::glb;

/// The most faults that are listed for one model.
const MOST_LISTED: usize = 40;

/// What to print, and whether every file is sound.
pub fn run(files: &[PathBuf]) -> Result<(Vec<String>, bool)> {
    let (mut lines, mut all_sound) = (Vec::new(), true);
    for file in files {
        let (models, before) = (glb::read(file).with_context(|| file.display().to_string())?, lines.len());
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
        all_sound &= lines.len() == before;
        if lines.len() == before {
            let triangles: usize = models.iter().map(|model| model.mesh.triangles.len()).sum();
            lines.push(format!("{}: sound, {triangles} triangles in all", file.display()));
        }
    }
    Ok((lines, all_sound))
}
