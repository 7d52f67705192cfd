//! What must be true of every call once its world has come to rest.

use ghost_copilot::call::{Audience, Event, LegStatus, State, View};
use ghost_copilot::{Outcome, Speaker, Summary};

use super::world::{GOAL, MAX_HINTS, World};

/// How far a gap's edge may be from the truth.
const GAP_TOLERANCE_S: f64 = 2.0;
/// A stream has this long to connect, so a call that ends sooner never learns that it did not.
const CONNECT_LIMIT_S: f64 = 5.0;

pub fn check(world: &World) -> Result<(), String> {
    let view = View::of(&world.stored).unwrap();
    require(world.broken.is_empty(), &world.broken.join("; "))?;

    require(world.legs.iter().all(|leg| leg.dialled <= 1), "someone was dialled twice")?;
    let is_down = |status: LegStatus| status == LegStatus::Idle || status.is_over();
    require(world.legs.iter().all(|leg| is_down(leg.status)), "a leg was left up")?;
    require(world.complete, "the call never finished")?;
    let reused =
        (0..world.admitted.len()).any(|n| world.admitted[..n].contains(&world.admitted[n]));
    // Tickets are numbered by the clock, so one that is set back can issue a number again.
    require(!reused || world.happened.contains("clock stepped"), "a stream's ticket worked twice")?;

    let count = |is: fn(&Event) -> bool| world.stored.iter().filter(|it| is(&it.event)).count();
    require(count(|it| matches!(it, Event::Summary { .. })) == 1, "not exactly one summary")?;
    require(count(|it| matches!(it, Event::Ended(_))) == 1, "not exactly one ending")?;
    require(world.stored.is_sorted_by(|a, b| a.seq < b.seq), "events are out of order")?;
    let states = world.stored.iter().filter_map(|record| match record.event {
        Event::State { state } => Some(state),
        _ => None,
    });
    require(states.is_sorted_by(|a, b| a < b), "the state went back")?;

    let hints = &view.hints;
    require(hints.len() <= MAX_HINTS, "too many hints")?;
    let given = world.stored.iter().filter(|record| matches!(record.event, Event::Hint(_)));
    require(given.is_sorted_by(|a, b| b.at - a.at > 3.999), "hints came too close together")?;
    require(hints.iter().all(|hint| hint.text.chars().count() <= 100), "a hint is too long")?;
    let summary = view.summary.as_ref().unwrap();
    nothing_is_invented(world, &view, summary)?;
    nothing_unsaid_is_shown(world)?;
    nothing_is_lost_unmarked(world, &view, summary)
}

fn nothing_is_invented(world: &World, view: &View, summary: &Summary) -> Result<(), String> {
    let said = || world.said.iter().flat_map(|line| figures(&line.text));
    let sourced = |text: &str| figures(text).all(|it| said().chain(figures(GOAL)).any(|s| s == it));
    require(view.hints.iter().all(|hint| sourced(&hint.text)), "a hint invented a figure")?;
    require(sourced(&summary.agreed), "the summary invented a figure")?;

    let mut advice = view.hints.iter().filter_map(|hint| Some(hint.text.split_once('→')?.1));
    let names_limit = advice.any(|advice| figures(advice).any(|figure| figure == "80"));
    require(!names_limit || said().any(|it| it == "80"), "a hint says to name the private limit")?;

    let spoke = |speaker| view.turns.iter().any(|turn| turn.speaker == speaker);
    let is_mutual = spoke(Speaker::You) && spoke(Speaker::Them);
    require(summary.outcome != Outcome::Agreed || is_mutual, "one person made a deal alone")
}

fn nothing_unsaid_is_shown(world: &World) -> Result<(), String> {
    let mut audible = world.audible.iter();
    let is_true = world.stored.iter().all(|record| match &record.event {
        Event::Spoke { to, text, .. } => {
            audible.any(|it| it.audience() == *to && it.text() == text)
        }
        _ => true,
    });
    require(is_true, "speech that never played is shown as said")
}

fn nothing_is_lost_unmarked(world: &World, view: &View, summary: &Summary) -> Result<(), String> {
    let gaps = &summary.gaps;
    let edges = gaps.iter().flat_map(|gap| [gap.from_s, gap.to_s]);
    require(
        [0.0].into_iter().chain(edges).chain([summary.duration_s]).is_sorted(),
        "gaps overlap",
    )?;
    let is_calm = world.chaos == 0.0 && world.first_crash.is_none();
    require(!is_calm || gaps.is_empty(), "a call that was heard whole has a gap")?;

    let live = world.stored.iter().find(|it| it.event == Event::State { state: State::Live });
    // A stepped clock moves the moments that these checks compare.
    let Some(live) = live.filter(|_| !world.happened.contains("clock stepped")) else {
        return Ok(());
    };
    for line in &world.said {
        let t = line.began.as_secs_f64() - live.at;
        let is_heard = view.turns.iter().any(|turn| (turn.t - t).abs() < 0.02);
        let slack = if line.reached_gateway { 0.02 } else { GAP_TOLERANCE_S };
        let is_marked = gaps.iter().any(|gap| (gap.from_s - slack..gap.to_s + slack).contains(&t));
        let last = summary.duration_s - if line.reached_gateway { 0.02 } else { CONNECT_LIMIT_S };
        let is_in_call = (slack..last).contains(&t);
        require(is_heard || is_marked || !is_in_call, &format!("the line at {t} s vanished"))?;
    }

    // With no chaos, a checkpoint trails by no more than its interval and one transcription.
    let crashed = world.first_crash.filter(|_| world.chaos == 0.0);
    let earliest = crashed.map_or(0.0, |at| at.as_secs_f64() - live.at - GAP_TOLERANCE_S - 1.2);
    require(gaps.iter().all(|gap| gap.from_s >= earliest), "a crash's gap begins too early")
}

fn require(kept: bool, promise: &str) -> Result<(), String> {
    if kept { Ok(()) } else { Err(promise.to_owned()) }
}

/// What this call put to the test.
pub fn exercised(world: &World) -> impl Iterator<Item = &'static str> {
    let view = View::of(&world.stored).unwrap();
    let played = |audience| world.played.iter().any(|speech| speech.audience() == audience);
    let flags = [
        (true, view.ending.unwrap().reason.name()),
        (view.hints.len() == MAX_HINTS, "hint cap"),
        (world.incoming && !view.turns.is_empty(), "incoming"),
        (view.summary.is_some_and(|summary| !summary.gaps.is_empty()), "gap"),
        (played(Audience::You), "whisper"),
        (played(Audience::Everyone), "intervention"),
    ];
    flags
        .into_iter()
        .filter_map(|(happened, what)| happened.then_some(what))
        .chain(world.happened.iter().copied())
}

fn figures(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_digit()).filter(|figure| !figure.is_empty())
}
