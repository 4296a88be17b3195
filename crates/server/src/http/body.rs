//! Reading a request's body within limits of size, time and memory.

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{FromRequest, Multipart, Request};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use http_body_util::BodyExt;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::{Instant, timeout_at};

use super::connections::Turn;
use super::problem::Problem;
use crate::limits;

static MEMORY: Semaphore = Semaphore::const_new(limits::ALL_BODIES_BYTES);

/// A body, and its share of the memory for all of them.
pub struct Received {
    pub bytes: Bytes,
    _share: Share,
}

/// Grows as bytes arrive, so that a slow client holds only what it has sent.
#[derive(Default)]
struct Share(Option<SemaphorePermit<'static>>);

impl Share {
    /// No body may hold more than it leaves free, so large ones are refused first and cannot crowd out the small.
    fn grow(&mut self, memory: &'static Semaphore, bytes: usize) -> Option<()> {
        let mut share = memory.try_acquire_many(bytes.try_into().ok()?).ok()?;
        self.0.take().into_iter().for_each(|held| share.merge(held));
        (self.0.insert(share).num_permits() <= memory.available_permits()).then_some(())
    }
}

/// The whole body, unless it has more than `most` bytes or comes too slowly.
pub async fn receive(head: &Parts, mut body: Body, most: usize) -> Result<Received, Problem> {
    let too_large = || {
        Problem::new(StatusCode::PAYLOAD_TOO_LARGE, format!("the body is larger than the limit of {} MiB", most >> 20))
    };
    let too_slow = |_| Problem::new(StatusCode::REQUEST_TIMEOUT, "the body came too slowly");
    if body.size_hint().lower() > most as u64 {
        return Err(too_large());
    }
    let (turn, deadline) =
        (head.extensions.get::<Turn>().cloned().unwrap_or_default(), Instant::now() + limits::BODY_TIME);
    let (mut bytes, mut share) = (Vec::new(), Share::default());
    turn.pass_to_client();
    while let Some(frame) =
        timeout_at(deadline.min(Instant::now() + limits::PAUSE), body.frame()).await.map_err(too_slow)?
    {
        let frame = frame.map_err(|_| Problem::bad_request("the body broke off"))?;
        let Some(piece) = frame.data_ref() else { continue };
        if bytes.len() + piece.len() > most {
            return Err(too_large());
        }
        share.grow(&MEMORY, piece.len()).ok_or_else(Problem::busy)?;
        bytes.extend_from_slice(piece);
    }
    turn.pass_to_server();
    Ok(Received { bytes: bytes.into(), _share: share })
}

/// The file that is the body, or in a multipart form the only field, which has this name.
pub async fn receive_file(request: Request, field_name: &str) -> Result<Received, Problem> {
    let (head, body) = request.into_parts();
    let received = receive(&head, body, limits::PHOTO_BYTES).await?;
    let kind = head.headers.get(CONTENT_TYPE).map(|kind| kind.as_bytes().to_ascii_lowercase());
    if !kind.is_some_and(|kind| kind.starts_with(b"multipart/form-data")) {
        return Ok(received);
    }
    let broken = |cause: String| Problem::bad_request(format!("the form is broken: {cause}"));
    let form = Multipart::from_request(Request::from_parts(head, received.bytes.into()), &()).await;
    let mut form = form.map_err(|cause| broken(cause.body_text()))?;
    let (mut file, mut other) = (None, None);
    // Looking through a form occupies a thread that serves connections.
    for _ in 0..limits::FORM_FIELDS {
        let Some(field) = form.next_field().await.map_err(|cause| broken(cause.body_text()))? else { break };
        if file.is_none() && field.name() == Some(field_name) {
            file = Some(field.bytes().await.map_err(|cause| broken(cause.body_text()))?);
        } else {
            other = Some(format!("{:.60}", field.name().unwrap_or_default()));
        }
    }
    let no_file = || format!("none of the form's first {} fields is `{field_name}`", limits::FORM_FIELDS);
    let bytes = file.ok_or_else(|| Problem::bad_request(no_file()))?;
    match other {
        None => Ok(Received { bytes, ..received }),
        Some(other) => Err(Problem::bad_request(format!(
            "a form takes one `{field_name}` and nothing else, but this one also has `{other}`. \
             Put parameters in the URL, like ?user=ann&top=5"
        ))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_bodies_leave_room_for_small_ones_and_give_all_back() {
        static MEMORY: Semaphore = Semaphore::const_new(100);
        let take = |bytes| {
            let mut share = Share::default();
            (0..bytes).try_for_each(|_| share.grow(&MEMORY, 1)).map(|()| share)
        };
        let held = [30, 30, 30, 30, 5].map(take);
        assert_eq!(held.each_ref().map(Option::is_some), [true, true, false, false, true]);
        drop(held);
        assert_eq!(MEMORY.available_permits(), 100);
    }
}
