//! One call as meeting tools and people write it: WebVTT, SRT, or `Name: words` lines.

use std::ops::Range;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::objects::is_comment;
use super::transcript::{Line, TranscriptFile, read_date};

const MAX_NAME_WORDS: usize = 4;
const MAX_FIGURE_WORDS: usize = 3;
const MAX_NAME_CHARS: usize = 60;
/// Captions cut a sentence into cues, with no longer a pause between them than this.
const MAX_PAUSE: Duration = Duration::from_secs(1);
const ARROW: &str = "-->";
/// Any later time is a mistake, and would keep the call running for ever.
const MAX_TIME: Duration = Duration::from_secs(100 * 3600);

pub(super) fn read(text: &str) -> Result<TranscriptFile> {
    let text = &text.replace('\u{a0}', " ");
    let is_timed = |line: &str| line.split_once(ARROW).is_some_and(|it| time(it.0).is_some());
    let transcript = if text.lines().any(is_timed) { captions(text)? } else { script(text)? };
    ensure!(
        !transcript.lines.is_empty(),
        "it holds no call. Write each turn as `Name: words`, or use WebVTT, SRT or JSON Lines"
    );
    Ok(transcript)
}

fn captions(text: &str) -> Result<TranscriptFile> {
    let mut said: Vec<Line> = Vec::new();
    let has_voices = text.contains("<v ") || text.contains("<v.");
    let (mut cue, mut has_words) = (None, false);
    let mut lines = text.lines().map(str::trim).zip(1..).filter(|it| !it.0.is_empty()).peekable();
    let mut previous = 0;
    while let Some((line, number)) = lines.next() {
        let follows_gap = number > std::mem::replace(&mut previous, number) + 1;
        if let Some((from, to)) = line.split_once(ARROW) {
            let to = to.split_whitespace().next().and_then(time);
            let times = time(from).zip(to).map(|(from, to)| from..to.max(from));
            let expected = "expected two times, as in 00:01:02.000 --> 00:01:04.500";
            cue = Some(times.with_context(|| format!("line {number}: {expected}"))?);
            has_words = false;
            continue;
        }
        if follows_gap && ["NOTE", "STYLE", "REGION"].iter().any(|it| line.starts_with(it)) {
            cue = None;
        }
        let names_next_cue = lines.peek().is_some_and(|next| next.0.contains(ARROW))
            && (follows_gap && has_words || line.parse::<u32>().is_ok());
        let Some(times) = cue.clone().filter(|_| !names_next_cue) else { continue };
        has_words = true;
        let words = without_markup(line);
        let named = match has_voices {
            true => voice(line).map(|it| (it, &*words)),
            false => named(&words).filter(|(name, words)| !is_label(name, words, &said)),
        };
        let (name, words) = named.unwrap_or_else(|| {
            (said.last().map(|last| last.name.clone()).unwrap_or_default(), words.as_str())
        });
        add_caption(&mut said, name, words, times);
    }
    said.retain(|line| !line.text.is_empty());
    Ok(TranscriptFile { lines: said, ..TranscriptFile::default() })
}

fn add_caption(said: &mut Vec<Line>, name: String, words: &str, times: Range<Duration>) {
    if let Some(Line { text, times: Some(last), .. }) = said.last_mut().filter(|it| it.name == name)
    {
        let is_mid_sentence =
            !text.ends_with(['.', '?', '!']) && times.start <= last.end + MAX_PAUSE;
        if is_mid_sentence || last.end == times.end {
            last.end = last.end.max(times.end);
            return append(text, words);
        }
    }
    said.push(Line { name, text: words.trim().to_owned(), times: Some(times) });
}

/// A line with no name goes on from the one before. Before the first turn, it is a title.
fn script(text: &str) -> Result<TranscriptFile> {
    let mut transcript = TranscriptFile::default();
    for (line, number) in text.lines().map(str::trim).zip(1..).filter(|it| !is_comment(it.0)) {
        let line = line.replace("**", "");
        let named = named(without_time(&line));
        let Some((name, words)) = named.filter(|it| !is_label(&it.0, it.1, &transcript.lines))
        else {
            transcript.lines.last_mut().into_iter().for_each(|last| append(&mut last.text, &line));
            continue;
        };
        match name.to_lowercase().as_str() {
            "goal" if transcript.goal.is_some() => {
                bail!("line {number}: a second goal. Give each call a file of its own")
            }
            "goal" => transcript.goal = Some(words.to_owned()),
            "today" if transcript.lines.is_empty() => {
                transcript.today = read_date(words).with_context(|| format!("line {number}"))?;
            }
            _ => transcript.lines.push(Line { name, text: words.to_owned(), times: None }),
        }
    }
    Ok(transcript)
}

/// Whether a new name is only what a figure is for, as in `Reference: 44719920`.
fn is_label(name: &str, words: &str, said: &[Line]) -> bool {
    let mut words = words.split_whitespace();
    words.next().is_some_and(|first| first.contains(|c: char| c.is_ascii_digit()))
        && words.count() < MAX_FIGURE_WORDS
        && !name.eq_ignore_ascii_case("goal")
        && said.windows(2).any(|pair| pair[0].name != pair[1].name)
        && said.iter().rev().all(|line| !line.name.eq_ignore_ascii_case(name))
}

fn append(text: &mut String, words: &str) {
    let words = words.trim();
    text.extend((!text.is_empty() && !words.is_empty()).then_some(' '));
    text.push_str(words);
}

/// The speaker and the words of `Name: words`, `Name (00:12): words` or `[Name] words`.
fn named(line: &str) -> Option<(String, &str)> {
    let line = line.trim_start_matches(['-', '>', '*', '•', ' ', '\t']);
    let bracketed = line.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    // "[Music]" alone is a sound.
    let bracketed = bracketed.filter(|(_, words)| !words.trim().is_empty());
    let (label, words) = bracketed.or_else(|| {
        let is_clock = |at: usize| {
            line[..at].ends_with(|c: char| c.is_ascii_digit())
                && line[at + 1..].starts_with(|c: char| c.is_ascii_digit())
        };
        let mut colons = line.match_indices([':', '：']);
        let (at, colon) = colons.find(|&(at, colon)| colon != ":" || !is_clock(at))?;
        Some((&line[..at], &line[at + colon.len()..]))
    })?;
    let label = label.split(['(', '[']).next()?;
    let name: Vec<_> = label.split_whitespace().filter(|word| time(word).is_none()).collect();
    let is_lower = |word: &&str| word.starts_with(char::is_lowercase);
    // "The price is: forty" has no speaker.
    let is_sentence = is_lower(name.last()?) && name.len() > 2;
    let is_name = name.len() <= MAX_NAME_WORDS
        && label.chars().count() <= MAX_NAME_CHARS
        && !(is_sentence || label.contains(['?', '!']) || words.starts_with("//"));
    is_name.then(|| (name.join(" "), words.trim_start_matches(':').trim()))
}

/// The name in WebVTT's `<v Name>`.
fn voice(line: &str) -> Option<String> {
    let (tag, _) = line.split_once("<v")?.1.split_once('>')?;
    Some(without_markup(tag.split_once(' ')?.1).trim().to_owned())
}

fn without_markup(line: &str) -> String {
    let (mut words, mut rest) = (String::new(), line);
    while let Some(open) = rest.find(['<', '{']) {
        let is_tag = rest[open + 1..].starts_with(|c: char| !c.is_whitespace());
        let Some(length) = rest[open..].find(['>', '}']).filter(|_| is_tag) else { break };
        words.push_str(&rest[..open]);
        rest = &rest[open + length + 1..];
    }
    let escapes = [("&lt;", "<"), ("&gt;", ">"), ("&nbsp;", " "), ("&#39;", "'"), ("&amp;", "&")];
    escapes.iter().fold(words + rest, |words, (escape, sign)| words.replace(escape, sign))
}

/// Without a leading `00:12` or `[00:12]`.
fn without_time(line: &str) -> &str {
    let (first, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    if time(first.trim_matches(['[', ']', '(', ')'])).is_some() { rest } else { line }
}

/// `01:02`, `1:01:02.5` or `01:01:02,500`.
fn time(text: &str) -> Option<Duration> {
    let (larger, seconds) = text.trim().rsplit_once(':')?;
    let add =
        |minutes: f64, part: &str| Some(minutes * 60.0 + f64::from(part.parse::<u16>().ok()?));
    let minutes = larger.split(':').try_fold(0.0, add)?;
    let seconds = minutes * 60.0 + seconds.replace(',', ".").parse::<f64>().ok()?;
    Duration::try_from_secs_f64(seconds).ok().filter(|time| *time <= MAX_TIME)
}
