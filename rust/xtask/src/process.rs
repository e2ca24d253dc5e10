//! Runs other programs.

use std::io::{Read, Seek};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use wait_timeout::ChildExt;

use crate::files;

/// Output past this is a loop of errors, and not progress.
const MOST_LOG_BYTES: u64 = 1 << 20;

fn cannot_start(command: &Command) -> String {
    format!("cannot start {}", command.get_program().display())
}

/// Cargo, in the repository.
pub fn cargo(arguments: &[&str]) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(files::root()).args(arguments);
    command
}

/// Runs `command` with its output shown, and fails if it does.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| cannot_start(command))?;
    ensure!(status.success(), "{command:?} failed ({status})");
    Ok(())
}

/// What `command` prints. If it fails, the error has what it complained of.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| cannot_start(command))?;
    ensure!(
        output.status.success(),
        "{command:?} failed ({}):\n{}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Runs `command` until it ends or has printed nothing for `limit`, so a slow machine is not taken for a hang.
/// Gives all that it printed, and its status if it ended by itself.
pub fn capture(command: &mut Command, limit: Duration) -> Result<(String, Option<ExitStatus>)> {
    let mut log = tempfile::tempfile()?;
    command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
    let mut child = command.spawn().with_context(|| cannot_start(command))?;
    let (mut length, mut last_output) = (0, Instant::now());
    let status = loop {
        let (status, grown) = (child.wait_timeout(Duration::from_secs(1))?, log.metadata()?.len());
        if grown > std::mem::replace(&mut length, grown) && grown < MOST_LOG_BYTES {
            last_output = Instant::now();
        }
        if status.is_some() || last_output.elapsed() > limit {
            break status;
        }
    };
    if status.is_none() {
        child.kill()?;
        child.wait()?;
    }
    let mut bytes = Vec::new();
    log.rewind()?;
    log.read_to_end(&mut bytes)?;
    Ok((String::from_utf8_lossy(&bytes).into_owned(), status))
}
