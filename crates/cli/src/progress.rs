//! Progress and problems, on standard error. Bars show only on a terminal.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, Once, PoisonError};

use indicatif::{DecimalBytes, ProgressBar, ProgressFinish, ProgressState, ProgressStyle};
use tagwright_vision::{Event, Store};

use crate::output::printable;

/// One line on standard error. If that is closed, there is nobody to tell.
pub fn say(message: impl Display) {
    let _ = writeln!(io::stderr(), "{}", printable(&message.to_string()));
}

/// A bar that counts things, with their rate and the time left.
pub fn counting(things: &str) -> ProgressBar {
    bar(&format!("{{human_pos}}/{{human_len}} {things}, {{rate}} a second"))
}

fn bar(figures: &str) -> ProgressBar {
    let template = format!("{{bar:30.cyan/dim}} {figures}, {{eta}} left");
    let rate = |state: &ProgressState, out: &mut dyn std::fmt::Write| {
        let _ = write!(out, "{:.1}", state.per_sec());
    };
    let style = ProgressStyle::with_template(&template).expect("the template is valid");
    ProgressBar::new(0)
        .with_style(style.with_key("rate", rate).progress_chars("━╸─"))
        .with_finish(ProgressFinish::AndClear)
}

/// The store of weights, telling the user of its slow work.
pub fn store() -> anyhow::Result<Store> {
    // Below this, work is over before a bar could be read.
    const MANY_BYTES: u64 = 1 << 20;
    const MANY_TEXTS: u64 = 10;

    let (current, warning) = (Mutex::new(None::<ProgressBar>), Once::new());
    let show = move |done, total, start: &dyn Fn() -> ProgressBar| {
        let mut current = current.lock().unwrap_or_else(PoisonError::into_inner);
        if done == total {
            return drop(current.take());
        }
        current.get_or_insert_with(|| start().with_position(done)).update(|state| {
            state.set_len(total);
            state.set_pos(done);
        });
    };
    let listener = move |event: Event| match event {
        Event::Waiting(model) => {
            say(format_args!("Waiting for another process that is downloading the {} model", model.name))
        }
        Event::Downloading { model, done, total } if total > MANY_BYTES => show(done, total, &|| {
            say(format_args!("Downloading {} of the {} model, once", DecimalBytes(total - done), model.name));
            bar("{decimal_bytes}/{decimal_total_bytes}, {decimal_bytes_per_sec}")
        }),
        Event::EncodingTexts { done, total } if total > MANY_TEXTS => show(done, total, &|| counting("new words")),
        Event::NotCached(error) => warning.call_once(|| say(format_args!("warning: {error}"))),
        Event::Downloading { .. } | Event::EncodingTexts { .. } => {}
    };
    Ok(Store { listener: Arc::new(listener), ..Store::from_env()? })
}
