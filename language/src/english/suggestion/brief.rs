//! What a language model is told to do. Each brief is the same for every call, so that providers
//! can cache it.

macro_rules! brief {
    ($file:literal) => {
        concat!(include_str!("briefs/setting.txt"), "\n", include_str!(concat!("briefs/", $file)))
    };
}

pub const AGENDA: &str = brief!("agenda.txt");
pub const TURN: &str = brief!("turn.txt");
pub const SUMMARY: &str = brief!("summary.txt");
