//! Web and room calls, and the pages' side of the gateway. `tests/browser` has the page itself.

mod calls;
mod links;
mod page;
mod presence;

pub use self::page::{Page, Tab};
use crate::support::Ghost;

/// A web call with both people on it.
pub struct WebCall {
    pub your_tab: Tab,
    pub their_tab: Tab,
    pub you: Page,
    pub them: Page,
}

impl WebCall {
    pub async fn connect(ghost: &Ghost, goal: &str) -> Self {
        let links = &ghost.json(&["start", goal, "--detach"]).await["links"];
        let (mut your_tab, mut their_tab) = (Tab::open(&links["you"]), Tab::open(&links["them"]));
        let (you, them) = tokio::join!(your_tab.enter(ghost), their_tab.enter(ghost));
        you.live().await;
        Self { your_tab, their_tab, you, them }
    }
}
