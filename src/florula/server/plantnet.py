"""Pl@ntNet's v2 identification API, so that its clients work with only the base address changed."""

import hashlib
import re
from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request

from florula.server.native import Images, Organs
from florula.server.service import Candidate, Service
from florula.version import __version__

_WITH_AUTHOR = re.compile(r"(\S+ (?:[×x] ?)?[a-z][\w-]+(?: (?:subsp|ssp|var|f)\. [a-z][\w-]+)?) ([A-Z(].*)")


def _taxon(name: str | None, is_scientific: bool = False) -> dict[str, str]:
    parts = _WITH_AUTHOR.fullmatch(name or "") if is_scientific else None
    plain, author = parts.groups() if parts else (name or "", "")
    return {"scientificNameWithoutAuthor": plain, "scientificNameAuthorship": author, "scientificName": name or ""}


def _result(candidate: Candidate, base: str | None) -> dict[str, Any]:
    species = _taxon(candidate.species, candidate.genus is not None) | {
        "genus": _taxon(candidate.genus),
        "family": _taxon(candidate.family),
        "commonNames": [candidate.common_name] if candidate.common_name else [],
    }
    result = {"score": round(candidate.probability, 5), "species": species, "gbif": {"id": ""}, "powo": {"id": ""}}
    if base is not None:
        credit = {"organ": "other", "author": "", "license": "", "date": {"timestamp": 0, "string": ""}}
        result["images"] = [
            credit | {"citation": r.name, "url": dict.fromkeys("oms", base + r.url)} for r in candidate.references
        ]
    return result


def plantnet_routes(service: Service) -> APIRouter:
    routes = APIRouter(prefix="/v2", tags=["Pl@ntNet"])
    labels = service.identifier.labels.table

    @routes.post("/identify/{project}")
    async def identify(
        request: Request,
        project: str,
        images: Images,
        organs: Organs = None,
        nb_results: Annotated[int, Query(alias="nb-results", ge=1)] = 10,
        no_reject: Annotated[bool, Query(alias="no-reject")] = False,
        related: Annotated[bool, Query(alias="include-related-images")] = False,
        lang: str = "en",
    ) -> dict[str, Any]:
        """Any project name means this model. A photo unlike all its species gets 404, unless no-reject is set."""
        question = replace(service.question, top=min(nb_results, 100))
        found, photos, tags = await service.identify(images, organs or request.query_params.getlist("organs"), question)
        if not found.familiar and not no_reject:
            raise HTTPException(404, "Species not found")
        ids = [hashlib.md5(photo, usedforsecurity=False).hexdigest() for photo in photos]
        base = str(request.base_url).rstrip("/") if related else None
        return {
            "query": {
                "project": project,
                "images": ids,
                "organs": tags,
                "includeRelatedImages": related,
                "noReject": no_reject,
                "type": None,
            },
            "predictedOrgans": [  # Florula predicts no organs, so it repeats the caller's tags
                {"image": id_, "filename": image.filename, "organ": tag, "score": float(tag != "auto")}
                for id_, image, tag in zip(ids, images, tags, strict=True)
            ],
            "language": lang,
            "preferedReferential": "all",
            "bestMatch": found.candidates[0].species,
            "results": [_result(candidate, base) for candidate in found.candidates],
            "version": f"Florula {__version__} ({found.model})",
            "remainingIdentificationRequests": 1_000_000,  # there is no quota, but clients stop at 0
        }

    @routes.get("/identify/{project}", include_in_schema=False)
    async def identify_by_address(project: str) -> None:
        raise HTTPException(400, "This server never fetches an address. POST the photos as 'images'.")

    @routes.get("/_status")
    async def status() -> dict[str, str]:
        """It needs no key."""
        return {"status": "ok"}

    @routes.get("/projects")
    async def projects() -> list[dict[str, Any]]:
        """The one project that this server has."""
        return [
            {"id": "all", "title": "Florula", "description": f"Model {service.model.id}", "speciesCount": labels.height}
        ]

    @routes.get("/species")
    @routes.get("/projects/{project}/species", include_in_schema=False)
    def species(
        page: Annotated[int, Query(ge=1, le=10**9)] = 1,
        page_size: Annotated[int, Query(alias="pageSize", ge=1, le=10**9)] = 10**9,
        prefix: str = "",
    ) -> list[dict[str, Any]]:
        """The model's species."""
        rows = labels.with_row_index().filter(labels["species"].str.starts_with(prefix))
        first = min((page - 1) * page_size, rows.height)
        return [
            {
                "id": row["class_id"] or str(row["index"]),
                "commonNames": [row["common_name"]] if row["common_name"] else [],
            }
            | _taxon(row["species"], row["genus"] is not None)
            for row in rows.slice(first, min(page_size, rows.height)).iter_rows(named=True)
        ]

    return routes
