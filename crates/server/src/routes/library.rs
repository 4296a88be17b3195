//! The owner's library as a whole.

use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use tagwright_library::{Attention, Decided, Decision, Status, TagsInUse, Trends};
use utoipa::ToSchema;

use super::input::When;
use super::{Answer, Shared};
use crate::http::extract::{Json, Query};
use crate::http::problem::Problem;
use crate::jobs::Activity;
use crate::limits;
use crate::service::Service;

/// What the library holds, and what is being done to it.
#[derive(Serialize, ToSchema)]
pub struct Overview {
    #[serde(flatten)]
    status: Status,
    #[serde(flatten)]
    activity: Activity,
}

/// Counts, problems, writes, and the job in progress.
#[utoipa::path(get, path = "/v1/library", responses((status = 200, description = "Its state", body = Overview)))]
pub async fn status(State(service): Shared) -> Answer<Overview> {
    let work = |service: &Service| {
        // First, so that the counts include all of a job that is said to have ended.
        let activity = service.jobs.activity().clone();
        let mut status = service.library.status()?;
        status.problems.truncate(limits::HITS);
        Ok(Json(Overview { status, activity }))
    };
    service.run(|queues| &queues.library, work).await
}

/// Begins to scan the library's folders again. `GET /v1/library` shows how it goes.
#[utoipa::path(
    post, path = "/v1/library/scan",
    responses((status = 202, description = "It has begun", body = Activity)),
)]
pub async fn scan(State(service): Shared) -> Result<(StatusCode, Json<Activity>), Problem> {
    service.clone().start_scan()?;
    Ok((StatusCode::ACCEPTED, Json(service.jobs.activity().clone())))
}

/// The owner's tags, and the built-in ones that the photos show.
#[utoipa::path(get, path = "/v1/library/tags", responses((status = 200, description = "The tags", body = TagsInUse)))]
pub async fn tags(State(service): Shared) -> Answer<TagsInUse> {
    service.run(|queues| &queues.library, |service| Ok(Json(service.library.tags()?))).await
}

/// What rises in the library, by the day on which each photo was taken.
#[utoipa::path(
    get, path = "/v1/library/trends", params(When),
    responses((status = 200, description = "The trends", body = Trends)),
)]
pub async fn trends(State(service): Shared, Query(when): Query<When>) -> Answer<Trends> {
    service
        .run(
            |queues| &queues.library,
            move |service| Ok(Json(service.library.trends(when.span()?.unwrap_or_default())?)),
        )
        .await
}

/// Verdicts on tags of photos.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Decisions {
    decisions: Vec<Decision>,
}

/// Verdicts that are on disk.
#[derive(Serialize, ToSchema)]
pub struct DecisionsMade {
    decisions: Vec<Decided>,
}

/// Accepts tags, rejects them or takes that back: all or none.
#[utoipa::path(
    post, path = "/v1/library/decisions", request_body = Decisions,
    responses((status = 200, description = "They are on disk", body = DecisionsMade)),
)]
pub async fn decide(State(service): Shared, Json(Decisions { decisions }): Json<Decisions>) -> Answer<DecisionsMade> {
    let work = move |service: &Service| {
        Ok(Json(DecisionsMade { decisions: service.library.decide(&decisions, Attention::Seen)? }))
    };
    service.run(|queues| &queues.library, work).await
}
