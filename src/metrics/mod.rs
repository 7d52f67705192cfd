//! Stage timings and counters.

use std::sync::Arc;

use anyhow::Result;
use axum::Router;

use crate::gateway::Gateway;

pub fn router(_gateway: &Arc<Gateway>) -> Result<Router<Arc<Gateway>>> {
    Ok(Router::new())
}
