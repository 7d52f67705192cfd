//! What must be true of every call once its world has come to rest.

use ghost_copilot::call::{Audience, Event, LegStatus, View};

use super::world::{CARD, GOAL, MAX_HINTS, World};

pub fn check(world: &World) -> Result<(), String> {
    let view = View::of(&world.stored).unwrap();
    let require = |kept: bool, promise: &str| if kept { Ok(()) } else { Err(promise.to_owned()) };
    require(world.broken.is_empty(), &world.broken.join("; "))?;

    require(world.legs.iter().all(|leg| leg.dialled <= 1), "someone was dialled twice")?;
    let is_down = |status: LegStatus| status == LegStatus::Idle || status.is_over();
    require(world.legs.iter().all(|leg| is_down(leg.status)), "a leg was left up")?;
    require(world.complete, "the call never finished")?;
    let reused =
        (0..world.admitted.len()).any(|n| world.admitted[..n].contains(&world.admitted[n]));
    require(!reused, "a stream's ticket worked twice")?;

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
    let sources = format!("{GOAL} {}", world.said.join(" "));
    let sourced = |text: &str| figures(text).all(|figure| figures(&sources).any(|it| it == figure));
    require(hints.iter().all(|hint| sourced(&hint.text)), "a hint invented a figure")?;
    require(sourced(&view.summary.unwrap().agreed), "the summary invented a figure")?;

    require(!serde_json::to_string(&world.stored).unwrap().contains(CARD), "a card was stored")
}

/// What this call put to the test.
pub fn exercised(world: &World) -> impl Iterator<Item = &'static str> {
    let view = View::of(&world.stored).unwrap();
    let played = |audience| world.played.iter().any(|speech| speech.audience() == audience);
    let flags = [
        (true, view.ending.unwrap().reason.name()),
        (view.hints.len() == MAX_HINTS, "hint cap"),
        (world.incoming && !view.turns.is_empty(), "incoming"),
        (world.recovered_live, "recovered while live"),
        (played(Audience::You), "whisper"),
        (played(Audience::Everyone), "intervention"),
    ];
    flags.into_iter().filter_map(|(happened, what)| happened.then_some(what))
}

fn figures(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_digit()).filter(|figure| !figure.is_empty())
}
