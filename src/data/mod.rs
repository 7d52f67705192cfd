//! The user's stored calls: history, export and forgetting.

use std::sync::Arc;

use anyhow::Result;
use axum::Router;

use crate::gateway::Gateway;

#[derive(clap::Subcommand)]
pub enum Command {}

pub async fn run(
    command: Command,
    _home: &crate::config::Home,
    _out: &crate::cli::Output,
) -> Result<bool> {
    match command {}
}

pub fn router(_gateway: &Arc<Gateway>) -> Result<Router<Arc<Gateway>>> {
    Ok(Router::new())
}
