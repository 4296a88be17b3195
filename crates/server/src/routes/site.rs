//! A site's users: their feedback, their uploads, and the stream of all.

use std::time::Duration;

use axum::Extension;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use tagwright_library::{Trends, UploadHit};
use tokio::time::{Instant, sleep};
use utoipa::{IntoParams, ToSchema};

use super::input::{Probability, Tags, Text, When, most_hits};
use super::{Answer, Shared};
use crate::http::access::Caller;
use crate::http::extract::{Json, Path, Query};
use crate::http::problem::Problem;
use crate::service::Service;
use crate::{handle, limits};

/// What a user says of an upload. It adds to what they said before, and overrules it. A name without
/// parents means the user's, the vocabulary's or the model's tag of that name, where there is just one.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Feedback {
    handle: String,
    #[schema(value_type = String, min_length = 1, max_length = 500)]
    user: Text,
    #[serde(default)]
    #[schema(value_type = Vec<String>, max_items = 200)]
    accepted: Tags,
    #[serde(default)]
    #[schema(value_type = Vec<String>, max_items = 200)]
    rejected: Tags,
}

/// Feedback that is on disk.
#[derive(Serialize, ToSchema)]
pub struct Stored {
    /// What identifies the picture.
    picture: String,
}

/// Stores a user's accepted and rejected tags, which change later suggestions.
#[utoipa::path(
    post, path = "/v1/feedback", request_body = Feedback,
    responses((status = 200, description = "It is on disk", body = Stored)),
)]
pub async fn feedback(
    State(service): Shared,
    Extension(caller): Extension<Caller>,
    Json(said): Json<Feedback>,
) -> Answer<Stored> {
    let upload = handle::open(&said.handle, caller)?;
    let work = move |service: &Service| {
        service.site.feedback(&upload, &said.user.0, &said.accepted.0, &said.rejected.0)?;
        service.news.notify_one();
        Ok(Json(Stored { picture: upload.id.to_string() }))
    };
    service.run(|queues| &queues.site, work).await
}

/// What was deleted, and what stays.
#[derive(Serialize, ToSchema)]
pub struct Deleted {
    /// The photos for which the user had given feedback.
    photos: usize,
    /// The user's photos in the `--model` file, if it is a `learned` one. They and their tags stay.
    photos_in_model: usize,
}

/// Deletes a user's feedback and their part of the stream, and rebuilds the model without the feedback.
///
/// A `--model` file is not changed: it keeps the user's training photos, and offers their private tags to whoever has
/// that name. To remove those, train again without the user's rows and restart the server.
#[utoipa::path(
    delete, path = "/v1/users/{user}", params(("user" = String, Path, min_length = 1, max_length = 500)),
    responses(
        (status = 200, description = "The feedback is deleted and unlearned. A `--model` file is as it was", body = Deleted),
        (status = 202, description = "The feedback is deleted, and is being unlearned", body = Deleted),
    ),
)]
pub async fn delete_user(
    State(service): Shared,
    Path(Text(user)): Path<Text>,
) -> Result<(StatusCode, Json<Deleted>), Problem> {
    let forget = move |service: &Service| {
        let photos = service.site.forget(&user)?;
        service.news.notify_one();
        Ok(Deleted { photos, photos_in_model: service.site.in_base_model(&user).0 })
    };
    let deleted = service.clone().run(|queues| &queues.site, forget).await?;
    let deadline = Instant::now() + limits::FORGET_TIME;
    while service.site.is_forgetting() && Instant::now() < deadline {
        sleep(Duration::from_millis(20)).await;
    }
    Ok((if service.site.is_forgetting() { StatusCode::ACCEPTED } else { StatusCode::OK }, Json(deleted)))
}

/// What rises in the stream of a site's uploads. A user's day counts as one photo.
#[utoipa::path(
    get, path = "/v1/trends", params(When),
    responses((status = 200, description = "The trends", body = Trends)),
)]
pub async fn stream_trends(State(service): Shared, Query(when): Query<When>) -> Answer<Trends> {
    service.run(|queues| &queues.site, move |service| Ok(Json(service.site.trends(when.span()?)?))).await
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct UploadSearch {
    /// A tag, a word of one, or words in any language.
    #[param(value_type = String, min_length = 1, max_length = 500)]
    q: Text,
    /// Whose uploads.
    #[param(value_type = String, min_length = 1, max_length = 500)]
    user: Text,
    /// The most hits; by default 100.
    #[param(maximum = 1000)]
    top: Option<usize>,
    /// The least score; by default 0.5.
    #[param(value_type = Option<f32>, minimum = 0, maximum = 1)]
    min_confidence: Option<Probability>,
}

/// Uploads that were found.
#[derive(Serialize, ToSchema)]
pub struct UploadHits {
    /// The best first.
    hits: Vec<UploadHit>,
}

/// Searches the uploads for which a user has given feedback.
#[utoipa::path(
    get, path = "/v1/search", params(UploadSearch),
    responses((status = 200, description = "The hits", body = UploadHits)),
)]
pub async fn search_uploads(
    State(service): Shared,
    Query(UploadSearch { q, user, top, min_confidence }): Query<UploadSearch>,
) -> Answer<UploadHits> {
    let (words, top, least) = (q.keyword()?, most_hits(top)?, min_confidence.map(|least| least.0));
    let work = move |service: &Service| {
        Ok(Json(UploadHits { hits: service.site.search(&user.0, &words, top, least, service.speed)? }))
    };
    service.run(|queues| &queues.texts, work).await
}
