//! The work behind `cargo xtask`.

pub mod checks;
mod engine_tests;
mod export;
pub mod files;
pub mod flight;
pub mod gallery;
mod game;
pub mod godot;
pub mod install;
pub mod library;
mod lint;
pub mod log;
mod notices;
pub mod package;
mod process;
pub mod reference;
mod screen;
mod system;
