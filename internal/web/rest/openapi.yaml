openapi: 3.0.3
info:
  title: Hopline REST API
  version: "1"
  description: |
    Creates and manages short links, reads their statistics, and moves them in and out as files. It changes by addition only, and enums may gain values.

    Each operation's `x-scope` has the scopes that it needs. Unknown fields and query parameters are refused.
    Statistics count people, not bots.
servers:
  - url: /api/v1
security:
  - bearer: []
  - apiKey: []
tags:
  - name: Links
  - name: Trash
    description: Deleted links can be recovered for 30 days, unless the installation says otherwise.
  - name: Statistics
  - name: Tags
  - name: Webhooks
  - name: Imports
  - name: Exports
  - name: Short forms
    description: Smaller requests and answers, for the same links.

paths:
  /links:
    post:
      operationId: createLink
      tags: [Links]
      summary: Create a link
      x-scope: links:create
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
        - $ref: "#/components/parameters/workspace"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewLink" }
      responses:
        "201":
          description: The link. A repeat with the same Idempotency-Key gives it as it is now, or as it was made to a caller without links:read.
          headers:
            Location: { $ref: "#/components/headers/Location" }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Link" }
        "200":
          description: The link that `reuse_existing` found.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Link" }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "409": { $ref: "#/components/responses/Conflict" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "415": { $ref: "#/components/responses/NotJSON" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }
    get:
      operationId: listLinks
      tags: [Links]
      summary: List links
      description: All the filters given must match. Deleted links are left out.
      x-scope: links:read
      parameters:
        - $ref: "#/components/parameters/pageLimit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/order"
        - $ref: "#/components/parameters/search"
        - $ref: "#/components/parameters/tag"
        - $ref: "#/components/parameters/tags"
        - $ref: "#/components/parameters/any_tags"
        - $ref: "#/components/parameters/created_after"
        - $ref: "#/components/parameters/created_before"
        - $ref: "#/components/parameters/domain"
        - $ref: "#/components/parameters/external_id"
        - $ref: "#/components/parameters/creator_id"
        - $ref: "#/components/parameters/status"
        - $ref: "#/components/parameters/clicked"
        - $ref: "#/components/parameters/broken"
        - $ref: "#/components/parameters/workspace"
      responses:
        "200":
          description: A page of links.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/LinkPage" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /links/bulk:
    post:
      operationId: createLinks
      tags: [Links]
      summary: Create up to 1,000 links
      description: A refused link does not stop the rest. An unknown field or a value of the wrong type refuses the whole call.
      x-scope: links:create
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
        - $ref: "#/components/parameters/workspace"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewLinks" }
      responses:
        "200":
          description: One result for each input, in order.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/BulkResults" }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "409": { $ref: "#/components/responses/Conflict" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "415": { $ref: "#/components/responses/NotJSON" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /links/upsert:
    post:
      operationId: upsertLink
      tags: [Links]
      summary: Make or change the link with an external id
      description: It is safe to repeat, also at the same time. An unchanged link costs no quota, and makes no revision or event. If several links have the id, the answer is 409.
      x-scope: links:create links:change links:read
      parameters:
        - $ref: "#/components/parameters/workspace"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/LinkUpsert" }
      responses:
        "201":
          description: No link outside the trash had the id, so one was made.
          headers:
            Location: { $ref: "#/components/headers/Location" }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Upserted" }
        "200":
          description: The link was changed, or was like that already.
          headers:
            Location: { $ref: "#/components/headers/Location" }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Upserted" }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "409": { $ref: "#/components/responses/Conflict" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "415": { $ref: "#/components/responses/NotJSON" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /links/bulk/upsert:
    post:
      operationId: upsertLinks
      tags: [Links]
      summary: Make or change up to 1,000 links by their external ids
      description: Inputs with one id are merged in order. A refused link does not stop the rest. An unknown field, a value of the wrong type or a batch over a quota refuses the whole call.
      x-scope: links:create links:change links:read
      parameters:
        - $ref: "#/components/parameters/workspace"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/LinkUpserts" }
      responses:
        "200":
          description: One result for each input, in order.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/UpsertResults" }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "415": { $ref: "#/components/responses/NotJSON" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /links/{code}:
    get:
      operationId: getLink
      tags: [Links]
      summary: Get a link
      x-scope: links:read
      parameters:
        - $ref: "#/components/parameters/code"
        - $ref: "#/components/parameters/domain"
        - $ref: "#/components/parameters/workspace"
      responses:
        "200":
          description: The link.
          headers:
            ETag: { $ref: "#/components/headers/ETag" }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Link" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }
    patch:
      operationId: updateLink
      tags: [Links]
      summary: Change a link
      x-scope: links:change
      parameters:
        - $ref: "#/components/parameters/code"
        - $ref: "#/components/parameters/domain"
        - $ref: "#/components/parameters/ifMatch"
        - $ref: "#/components/parameters/workspace"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/LinkChange" }
      responses:
        "200":
          description: The link as it is now.
          headers:
            ETag: { $ref: "#/components/headers/ETag" }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Link" }
        "204":
          description: It is done, and the caller lacks links:read.
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "412": { $ref: "#/components/responses/Changed" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "415": { $ref: "#/components/responses/NotJSON" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }
    delete:
      operationId: deleteLink
      tags: [Links]
      summary: Delete a link
      description: It moves to the trash and answers 410. Its codes are never issued again.
      x-scope: links:change
      parameters:
        - $ref: "#/components/parameters/code"
        - $ref: "#/components/parameters/domain"
        - $ref: "#/components/parameters/ifMatch"
        - $ref: "#/components/parameters/workspace"
      responses:
        "204":
          description: The link is deleted.
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "412": { $ref: "#/components/responses/Changed" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /links/{code}/move:
    post:
      operationId: moveLink
      tags: [Links]
      summary: Move a link to another workspace
      description: It takes its codes, history and clicks along. This needs a signed-in owner of both workspaces, or an installation admin who manages this one. Of the API keys, only the admin key can do it.
      x-scope: workspace:manage
      parameters:
        - $ref: "#/components/parameters/code"
        - $ref: "#/components/parameters/domain"
        - $ref: "#/components/parameters/workspace"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [to_workspace_id]
              properties:
                to_workspace_id: { type: string, description: The id of the workspace that it goes to. }
      responses:
        "200":
          description: The link as it is now.
          headers:
            ETag: { $ref: "#/components/headers/ETag" }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Link" }
        "204":
          description: It is done, and the caller lacks links:read.
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "415": { $ref: "#/components/responses/NotJSON" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /links/{code}/stats:
    get:
      operationId: getLinkStats
      tags: [Statistics]
      summary: Count clicks and conversions over time and by dimension
      x-scope: stats:read
      parameters:
        - $ref: "#/components/parameters/code"
        - $ref: "#/components/parameters/domain"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/granularity"
        - $ref: "#/components/parameters/time_zone"
        - $ref: "#/components/parameters/breakdown"
        - $ref: "#/components/parameters/sliceLimit"
        - $ref: "#/components/parameters/compare"
        - $ref: "#/components/parameters/conversion"
        - $ref: "#/components/parameters/referrer"
        - $ref: "#/components/parameters/site"
        - $ref: "#/components/parameters/channel"
        - $ref: "#/components/parameters/device"
        - $ref: "#/components/parameters/browser"
        - $ref: "#/components/parameters/os"
        - $ref: "#/components/parameters/country"
        - $ref: "#/components/parameters/city"
        - $ref: "#/components/parameters/variant"
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/utm_source"
        - $ref: "#/components/parameters/utm_medium"
        - $ref: "#/components/parameters/utm_campaign"
        - $ref: "#/components/parameters/utm_term"
        - $ref: "#/components/parameters/utm_content"
        - $ref: "#/components/parameters/workspace"
      responses:
        "200":
          description: The clicks in the range.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Stats" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /conversions:
    post:
      operationId: recordConversion
      tags: [Statistics]
      summary: Report a sign-up, sale or refund
      description: It can be reported for 90 days after its click. A click id that is forged, has expired or is another workspace's gets 422 with the cause.
      x-scope: conversions:record
      parameters:
        - $ref: "#/components/parameters/workspace"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewConversion" }
      responses:
        "201":
          description: The conversion.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Conversion" }
        "200":
          description: The conversion that already had this name and external id. Nothing was changed.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Conversion" }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "415": { $ref: "#/components/responses/NotJSON" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /clicks:
    get:
      operationId: listClicks
      tags: [Statistics]
      summary: Read the feed of single clicks
      description: Clicks come in the order in which they were counted, so going on from each `next_cursor` gives every click once. Imported clicks and those of deleted links are left out.
      x-scope: stats:read
      parameters:
        - $ref: "#/components/parameters/feedLimit"
        - $ref: "#/components/parameters/feedCursor"
        - $ref: "#/components/parameters/feedTag"
        - $ref: "#/components/parameters/feedCode"
        - $ref: "#/components/parameters/domain"
        - $ref: "#/components/parameters/workspace"
      responses:
        "200":
          description: A page of clicks.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/ClickPage" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /stats:
    get:
      operationId: getStats
      tags: [Statistics]
      summary: Count the workspace's or a tag's clicks and conversions
      x-scope: stats:read
      parameters:
        - $ref: "#/components/parameters/feedTag"
        - $ref: "#/components/parameters/workspaceFrom"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/granularity"
        - $ref: "#/components/parameters/time_zone"
        - $ref: "#/components/parameters/breakdown"
        - $ref: "#/components/parameters/sliceLimit"
        - $ref: "#/components/parameters/compare"
        - $ref: "#/components/parameters/conversion"
        - $ref: "#/components/parameters/clickDomain"
        - $ref: "#/components/parameters/referrer"
        - $ref: "#/components/parameters/site"
        - $ref: "#/components/parameters/channel"
        - $ref: "#/components/parameters/device"
        - $ref: "#/components/parameters/browser"
        - $ref: "#/components/parameters/os"
        - $ref: "#/components/parameters/country"
        - $ref: "#/components/parameters/city"
        - $ref: "#/components/parameters/variant"
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/utm_source"
        - $ref: "#/components/parameters/utm_medium"
        - $ref: "#/components/parameters/utm_campaign"
        - $ref: "#/components/parameters/utm_term"
        - $ref: "#/components/parameters/utm_content"
        - $ref: "#/components/parameters/workspace"
      responses:
        "200":
          description: The clicks in the range.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Stats" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /stats/top-links:
    get:
      operationId: getTopLinks
      tags: [Statistics]
      summary: List the links with the most clicks in a range
      x-scope: stats:read links:read
      parameters:
        - $ref: "#/components/parameters/feedTag"
        - $ref: "#/components/parameters/workspaceFrom"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/time_zone"
        - $ref: "#/components/parameters/topLimit"
        - $ref: "#/components/parameters/conversion"
        - $ref: "#/components/parameters/clickDomain"
        - $ref: "#/components/parameters/referrer"
        - $ref: "#/components/parameters/site"
        - $ref: "#/components/parameters/channel"
        - $ref: "#/components/parameters/device"
        - $ref: "#/components/parameters/browser"
        - $ref: "#/components/parameters/os"
        - $ref: "#/components/parameters/country"
        - $ref: "#/components/parameters/city"
        - $ref: "#/components/parameters/variant"
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/utm_source"
        - $ref: "#/components/parameters/utm_medium"
        - $ref: "#/components/parameters/utm_campaign"
        - $ref: "#/components/parameters/utm_term"
        - $ref: "#/components/parameters/utm_content"
        - $ref: "#/components/parameters/workspace"
      responses:
        "200":
          description: The links, most clicked first.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/TopLinks" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /tags:
    get:
      operationId: listTags
      tags: [Tags]
      summary: List the tags in use
      x-scope: links:read
      parameters:
        - $ref: "#/components/parameters/pageLimit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/tagPrefix"
        - $ref: "#/components/parameters/workspace"
      responses:
        "200":
          description: A page of tags, in the order of their code points.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/TagPage" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /tags/{tag}:
    patch:
      operationId: renameTag
      tags: [Tags]
      summary: Rename a tag on all its links
      description: A name that is in use merges the two, unless a webhook is narrowed to this tag.
      x-scope: links:change
      parameters:
        - $ref: "#/components/parameters/tagName"
        - $ref: "#/components/parameters/workspace"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/TagRename" }
      responses:
        "200":
          description: Every link is changed.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/TagChange" }
        "202":
          description: The rest is done in the background.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/TagChange" }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "415": { $ref: "#/components/responses/NotJSON" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }
    delete:
      operationId: removeTag
      tags: [Tags]
      summary: Take a tag off all its links
      x-scope: links:change
      parameters:
        - $ref: "#/components/parameters/tagName"
        - $ref: "#/components/parameters/workspace"
      responses:
        "200":
          description: Every link is changed.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/TagChange" }
        "202":
          description: The rest is done in the background.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/TagChange" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /tag-change:
    get:
      operationId: getTagChange
      tags: [Tags]
      summary: Get the renaming or removal that runs in the background
      x-scope: links:read
      parameters:
        - $ref: "#/components/parameters/workspace"
      responses:
        "200":
          description: Its progress.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/TagChange" }
        "204":
          description: None is running.
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /webhooks:
    post:
      operationId: createWebhook
      tags: [Webhooks]
      summary: Add a webhook
      description: Clicks and conversions also need stats:read.
      x-scope: workspace:manage links:read
      parameters:
        - $ref: "#/components/parameters/workspace"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewWebhook" }
      responses:
        "201":
          description: The webhook, which gets what happens from now on.
          headers:
            Location: { $ref: "#/components/headers/Location" }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/WebhookWithSecret" }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "415": { $ref: "#/components/responses/NotJSON" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }
      callbacks:
        onLink:
          "{$request.body#/url}":
            post:
              summary: A link was made, edited, deleted, recovered, blocked, unblocked or found dead, or has expired
              security: []
              parameters:
                - $ref: "#/components/parameters/webhook-id"
                - $ref: "#/components/parameters/webhook-timestamp"
                - $ref: "#/components/parameters/webhook-signature"
              requestBody:
                required: true
                content:
                  application/json:
                    schema: { $ref: "#/components/schemas/LinkEvent" }
              responses:
                2XX: { $ref: "#/components/responses/Received" }
        onClicks:
          "{$request.body#/url}":
            post:
              summary: Clicks were counted
              security: []
              parameters:
                - $ref: "#/components/parameters/webhook-id"
                - $ref: "#/components/parameters/webhook-timestamp"
                - $ref: "#/components/parameters/webhook-signature"
              requestBody:
                required: true
                content:
                  application/json:
                    schema: { $ref: "#/components/schemas/ClicksEvent" }
              responses:
                2XX: { $ref: "#/components/responses/Received" }
        onConversion:
          "{$request.body#/url}":
            post:
              summary: A conversion or a refund was reported
              security: []
              parameters:
                - $ref: "#/components/parameters/webhook-id"
                - $ref: "#/components/parameters/webhook-timestamp"
                - $ref: "#/components/parameters/webhook-signature"
              requestBody:
                required: true
                content:
                  application/json:
                    schema: { $ref: "#/components/schemas/ConversionEvent" }
              responses:
                2XX: { $ref: "#/components/responses/Received" }
        onTest:
          "{$request.body#/url}":
            post:
              summary: A test was asked for
              security: []
              parameters:
                - $ref: "#/components/parameters/webhook-id"
                - $ref: "#/components/parameters/webhook-timestamp"
                - $ref: "#/components/parameters/webhook-signature"
              requestBody:
                required: true
                content:
                  application/json:
                    schema: { $ref: "#/components/schemas/TestEvent" }
              responses:
                2XX: { $ref: "#/components/responses/Received" }
    get:
      operationId: listWebhooks
      tags: [Webhooks]
      summary: List webhooks, newest first
      x-scope: workspace:manage
      parameters:
        - $ref: "#/components/parameters/pageLimit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/workspace"
      responses:
        "200":
          description: A page of webhooks.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/WebhookPage" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /webhooks/{id}:
    get:
      operationId: getWebhook
      tags: [Webhooks]
      summary: Get a webhook
      x-scope: workspace:manage
      parameters:
        - $ref: "#/components/parameters/webhookId"
        - $ref: "#/components/parameters/workspace"
      responses:
        "200":
          description: The webhook.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Webhook" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NoWebhook" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }
    patch:
      operationId: updateWebhook
      tags: [Webhooks]
      summary: Change a webhook
      description: Clicks and conversions also need stats:read.
      x-scope: workspace:manage links:read
      parameters:
        - $ref: "#/components/parameters/webhookId"
        - $ref: "#/components/parameters/workspace"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/WebhookChange" }
      responses:
        "200":
          description: The webhook as it is now.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Webhook" }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NoWebhook" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "415": { $ref: "#/components/responses/NotJSON" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }
    delete:
      operationId: deleteWebhook
      tags: [Webhooks]
      summary: Delete a webhook
      x-scope: workspace:manage
      parameters:
        - $ref: "#/components/parameters/webhookId"
        - $ref: "#/components/parameters/workspace"
      responses:
        "204":
          description: It is deleted, and its pending deliveries are not sent.
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NoWebhook" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /webhooks/{id}/take-over:
    post:
      operationId: takeOverWebhook
      tags: [Webhooks]
      summary: Become a webhook's maker
      description: Its events are then sent on the caller's authority. Clicks and conversions also need stats:read.
      x-scope: workspace:manage links:read
      parameters:
        - $ref: "#/components/parameters/webhookId"
        - $ref: "#/components/parameters/workspace"
      responses:
        "200":
          description: The webhook as it is now.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Webhook" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NoWebhook" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /webhooks/{id}/rotate-secret:
    post:
      operationId: rotateWebhookSecret
      tags: [Webhooks]
      summary: Give a webhook a new secret
      x-scope: workspace:manage
      parameters:
        - $ref: "#/components/parameters/webhookId"
        - $ref: "#/components/parameters/workspace"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/SecretRotation" }
      responses:
        "200":
          description: The webhook and its new secret.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/WebhookWithSecret" }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NoWebhook" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "415": { $ref: "#/components/responses/NotJSON" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /webhooks/{id}/test:
    post:
      operationId: testWebhook
      tags: [Webhooks]
      summary: Send a test event
      x-scope: workspace:manage
      parameters:
        - $ref: "#/components/parameters/webhookId"
        - $ref: "#/components/parameters/workspace"
      responses:
        "202":
          description: The delivery, which is tried once.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Delivery" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NoWebhook" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /webhooks/{id}/deliveries:
    get:
      operationId: listDeliveries
      tags: [Webhooks]
      summary: List a webhook's deliveries, newest first
      x-scope: workspace:manage links:read stats:read
      parameters:
        - $ref: "#/components/parameters/webhookId"
        - $ref: "#/components/parameters/deliveryStatus"
        - $ref: "#/components/parameters/pageLimit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/workspace"
      responses:
        "200":
          description: A page of deliveries.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/DeliveryPage" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NoWebhook" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /deliveries/{id}/replay:
    post:
      operationId: replayDelivery
      tags: [Webhooks]
      summary: Send a delivery again
      x-scope: workspace:manage links:read stats:read
      parameters:
        - $ref: "#/components/parameters/deliveryId"
        - $ref: "#/components/parameters/workspace"
      responses:
        "202":
          description: The delivery, with the same id and a full set of retries.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Delivery" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NoWebhook" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /trash:
    get:
      operationId: listTrash
      tags: [Trash]
      summary: List deleted links
      description: The latest deleted comes first.
      x-scope: links:read
      parameters:
        - $ref: "#/components/parameters/pageLimit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/workspace"
      responses:
        "200":
          description: A page of deleted links.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/TrashPage" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /trash/{code}/recover:
    post:
      operationId: recoverLink
      tags: [Trash]
      summary: Recover a deleted link
      description: It comes back with its codes, settings, history, clicks, bundles and blocks.
      x-scope: links:change
      parameters:
        - $ref: "#/components/parameters/code"
        - $ref: "#/components/parameters/domain"
        - $ref: "#/components/parameters/workspace"
      responses:
        "200":
          description: The link as it is now.
          headers:
            ETag: { $ref: "#/components/headers/ETag" }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Link" }
        "204":
          description: It is done, and the caller lacks links:read.
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /trash/{code}:
    delete:
      operationId: eraseLink
      tags: [Trash]
      summary: Erase a deleted link
      description: Its settings, history and clicks are gone for good. Its codes stay taken.
      x-scope: workspace:manage
      parameters:
        - $ref: "#/components/parameters/code"
        - $ref: "#/components/parameters/domain"
        - $ref: "#/components/parameters/workspace"
      responses:
        "204":
          description: The link is erased.
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /shorten:
    post:
      operationId: shorten
      tags: [Short forms]
      summary: Shorten a URL
      x-scope: links:create
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
        - $ref: "#/components/parameters/workspace"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/ShortenRequest" }
      responses:
        "201":
          description: The short link.
          headers:
            Location: { $ref: "#/components/headers/Location" }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Shortened" }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "409": { $ref: "#/components/responses/Conflict" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "415": { $ref: "#/components/responses/NotJSON" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /urls/{code}/info:
    get:
      operationId: getUrlInfo
      tags: [Short forms]
      summary: Get a destination and its clicks
      x-scope: links:read
      parameters:
        - $ref: "#/components/parameters/code"
        - $ref: "#/components/parameters/domain"
        - $ref: "#/components/parameters/workspace"
      responses:
        "200":
          description: The link in brief.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/UrlInfo" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /urls/{code}:
    delete:
      operationId: deleteUrl
      tags: [Short forms]
      summary: Delete a link
      description: It moves to the trash and answers 410. Its codes are never issued again.
      x-scope: links:change
      parameters:
        - $ref: "#/components/parameters/code"
        - $ref: "#/components/parameters/domain"
        - $ref: "#/components/parameters/ifMatch"
        - $ref: "#/components/parameters/workspace"
      responses:
        "204":
          description: The link is deleted.
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "412": { $ref: "#/components/responses/Changed" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /analytics/{code}/summary:
    get:
      operationId: getSummary
      tags: [Statistics]
      summary: Get totals and top countries
      x-scope: stats:read
      parameters:
        - $ref: "#/components/parameters/code"
        - $ref: "#/components/parameters/domain"
        - $ref: "#/components/parameters/start_date"
        - $ref: "#/components/parameters/end_date"
        - $ref: "#/components/parameters/time_zone"
        - $ref: "#/components/parameters/sliceLimit"
        - $ref: "#/components/parameters/workspace"
      responses:
        "200":
          description: The totals of the range.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Summary" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /analytics/{code}/timeline:
    get:
      operationId: getTimeline
      tags: [Statistics]
      summary: Count clicks by day
      x-scope: stats:read
      parameters:
        - $ref: "#/components/parameters/code"
        - $ref: "#/components/parameters/domain"
        - $ref: "#/components/parameters/start_date"
        - $ref: "#/components/parameters/end_date"
        - $ref: "#/components/parameters/time_zone"
        - $ref: "#/components/parameters/workspace"
      responses:
        "200":
          description: Every day of the range.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Timeline" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /analytics/{code}/referrers:
    get:
      operationId: getReferrers
      tags: [Statistics]
      summary: Count clicks by referrer
      x-scope: stats:read
      parameters:
        - $ref: "#/components/parameters/code"
        - $ref: "#/components/parameters/domain"
        - $ref: "#/components/parameters/start_date"
        - $ref: "#/components/parameters/end_date"
        - $ref: "#/components/parameters/time_zone"
        - $ref: "#/components/parameters/sliceLimit"
        - $ref: "#/components/parameters/workspace"
      responses:
        "200":
          description: The referrers of the range.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Referrers" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /analytics/{code}/devices:
    get:
      operationId: getDevices
      tags: [Statistics]
      summary: Get the share of each kind of device
      x-scope: stats:read
      parameters:
        - $ref: "#/components/parameters/code"
        - $ref: "#/components/parameters/domain"
        - $ref: "#/components/parameters/start_date"
        - $ref: "#/components/parameters/end_date"
        - $ref: "#/components/parameters/time_zone"
        - $ref: "#/components/parameters/workspace"
      responses:
        "200":
          description: The shares in the range.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Devices" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /imports:
    post:
      operationId: uploadImport
      tags: [Imports]
      summary: Upload a file of links
      description: The body is the file itself, or a form whose one part is `file`. Its kind is found from its content.
      x-scope: links:create links:read
      parameters:
        - $ref: "#/components/parameters/file_name"
        - $ref: "#/components/parameters/encoding"
        - $ref: "#/components/parameters/workspace"
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema: { type: string, format: binary }
          multipart/form-data:
            schema:
              type: object
              required: [file]
              properties:
                file: { type: string, format: binary }
      responses:
        "201":
          description: The import, with a preview. It waits to be started.
          headers:
            Location: { $ref: "#/components/headers/Location" }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Import" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }
    get:
      operationId: listImports
      tags: [Imports]
      summary: List imports, newest first
      x-scope: links:create links:read
      parameters:
        - $ref: "#/components/parameters/pageLimit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/workspace"
      responses:
        "200":
          description: A page of imports.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/ImportPage" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /imports/{id}:
    get:
      operationId: getImport
      tags: [Imports]
      summary: Get an import and its progress
      x-scope: links:create links:read
      parameters:
        - $ref: "#/components/parameters/importId"
        - $ref: "#/components/parameters/workspace"
      responses:
        "200":
          description: The import.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Import" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NoImport" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }
    delete:
      operationId: deleteImport
      tags: [Imports]
      summary: Delete an import's file and reports
      x-scope: links:create links:read
      parameters:
        - $ref: "#/components/parameters/importId"
        - $ref: "#/components/parameters/workspace"
      responses:
        "204":
          description: The import is deleted. Its links stay.
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NoImport" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /imports/{id}/start:
    post:
      operationId: startImport
      tags: [Imports]
      summary: Run an import
      description: A finished import can be run again, as after a dry run. To update on a conflict also needs links:change.
      x-scope: links:create links:read
      parameters:
        - $ref: "#/components/parameters/importId"
        - $ref: "#/components/parameters/workspace"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/ImportSettings" }
      responses:
        "202":
          description: The import, queued.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Import" }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NoImport" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "415": { $ref: "#/components/responses/NotJSON" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /imports/{id}/cancel:
    post:
      operationId: cancelImport
      tags: [Imports]
      summary: Stop an import
      x-scope: links:create links:read
      parameters:
        - $ref: "#/components/parameters/importId"
        - $ref: "#/components/parameters/workspace"
      responses:
        "200":
          description: The import. The links made so far stay.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Import" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NoImport" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /imports/{id}/problems:
    get:
      operationId: listImportProblems
      tags: [Imports]
      summary: List the rows that failed, were skipped or have a note
      x-scope: links:create links:read
      parameters:
        - $ref: "#/components/parameters/importId"
        - $ref: "#/components/parameters/pageLimit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/workspace"
      responses:
        "200":
          description: A page of problems, in the file's order.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/RowProblemPage" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NoImport" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /imports/{id}/result:
    get:
      operationId: getImportResult
      tags: [Imports]
      summary: Download the rows with their short URLs added
      x-scope: links:create links:read
      parameters:
        - $ref: "#/components/parameters/importId"
        - $ref: "#/components/parameters/bom"
        - $ref: "#/components/parameters/workspace"
      responses:
        "200": { $ref: "#/components/responses/Report" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NoImport" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /imports/{id}/errors:
    get:
      operationId: getImportErrors
      tags: [Imports]
      summary: Download all the problems
      x-scope: links:create links:read
      parameters:
        - $ref: "#/components/parameters/importId"
        - $ref: "#/components/parameters/bom"
        - $ref: "#/components/parameters/workspace"
      responses:
        "200": { $ref: "#/components/responses/Report" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NoImport" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /exports/links:
    get:
      operationId: exportLinks
      tags: [Exports]
      summary: Export links
      description: Click totals need stats:read, and password hashes links:change.
      x-scope: links:read
      parameters:
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/bom"
        - $ref: "#/components/parameters/search"
        - $ref: "#/components/parameters/exportTag"
        - $ref: "#/components/parameters/tags"
        - $ref: "#/components/parameters/any_tags"
        - $ref: "#/components/parameters/created_after"
        - $ref: "#/components/parameters/created_before"
        - $ref: "#/components/parameters/domain"
        - $ref: "#/components/parameters/external_id"
        - $ref: "#/components/parameters/creator_id"
        - $ref: "#/components/parameters/status"
        - $ref: "#/components/parameters/clicked"
        - $ref: "#/components/parameters/broken"
        - $ref: "#/components/parameters/workspace"
      responses:
        "200": { $ref: "#/components/responses/Export" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /exports/clicks:
    get:
      operationId: exportClicks
      tags: [Exports]
      summary: Export clicks, one a row
      description: They are those of one link, tag or bundle, or of the workspace. Their times are written in `time_zone`.
      x-scope: stats:read
      parameters:
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/bom"
        - $ref: "#/components/parameters/exportCode"
        - $ref: "#/components/parameters/exportDomain"
        - $ref: "#/components/parameters/exportTag"
        - $ref: "#/components/parameters/exportBundle"
        - $ref: "#/components/parameters/referrer"
        - $ref: "#/components/parameters/site"
        - $ref: "#/components/parameters/channel"
        - $ref: "#/components/parameters/device"
        - $ref: "#/components/parameters/browser"
        - $ref: "#/components/parameters/os"
        - $ref: "#/components/parameters/country"
        - $ref: "#/components/parameters/city"
        - $ref: "#/components/parameters/variant"
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/utm_source"
        - $ref: "#/components/parameters/utm_medium"
        - $ref: "#/components/parameters/utm_campaign"
        - $ref: "#/components/parameters/utm_term"
        - $ref: "#/components/parameters/utm_content"
        - $ref: "#/components/parameters/exportFrom"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/time_zone"
        - $ref: "#/components/parameters/workspace"
      responses:
        "200": { $ref: "#/components/responses/Export" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /exports/conversions:
    get:
      operationId: exportConversions
      tags: [Exports]
      summary: Export conversions and refunds, one a row, newest first
      description: They are those of one link, tag or bundle, or of the workspace. Their times are written in `time_zone`.
      x-scope: stats:read
      parameters:
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/bom"
        - $ref: "#/components/parameters/exportCode"
        - $ref: "#/components/parameters/exportDomain"
        - $ref: "#/components/parameters/exportTag"
        - $ref: "#/components/parameters/exportBundle"
        - $ref: "#/components/parameters/referrer"
        - $ref: "#/components/parameters/site"
        - $ref: "#/components/parameters/channel"
        - $ref: "#/components/parameters/device"
        - $ref: "#/components/parameters/browser"
        - $ref: "#/components/parameters/os"
        - $ref: "#/components/parameters/country"
        - $ref: "#/components/parameters/city"
        - $ref: "#/components/parameters/variant"
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/utm_source"
        - $ref: "#/components/parameters/utm_medium"
        - $ref: "#/components/parameters/utm_campaign"
        - $ref: "#/components/parameters/utm_term"
        - $ref: "#/components/parameters/utm_content"
        - $ref: "#/components/parameters/conversion"
        - $ref: "#/components/parameters/exportFrom"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/time_zone"
        - $ref: "#/components/parameters/workspace"
      responses:
        "200": { $ref: "#/components/responses/Export" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /exports/stats:
    get:
      operationId: exportStats
      tags: [Exports]
      summary: Export counts of clicks and conversions
      description: >-
        They are those of one link, tag or bundle, or of the workspace. Without `from`, the range is the 30 days that end with
        its last day, and goes back to the start of the first week or month. A period's `partial` is true if it is not
        over, or if `from` or `to` cuts it.
      x-scope: stats:read
      parameters:
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/bom"
        - $ref: "#/components/parameters/exportCode"
        - $ref: "#/components/parameters/exportDomain"
        - $ref: "#/components/parameters/exportTag"
        - $ref: "#/components/parameters/exportBundle"
        - $ref: "#/components/parameters/referrer"
        - $ref: "#/components/parameters/site"
        - $ref: "#/components/parameters/channel"
        - $ref: "#/components/parameters/device"
        - $ref: "#/components/parameters/browser"
        - $ref: "#/components/parameters/os"
        - $ref: "#/components/parameters/country"
        - $ref: "#/components/parameters/city"
        - $ref: "#/components/parameters/variant"
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/utm_source"
        - $ref: "#/components/parameters/utm_medium"
        - $ref: "#/components/parameters/utm_campaign"
        - $ref: "#/components/parameters/utm_term"
        - $ref: "#/components/parameters/utm_content"
        - $ref: "#/components/parameters/conversion"
        - $ref: "#/components/parameters/exportFrom"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/time_zone"
        - $ref: "#/components/parameters/by"
        - $ref: "#/components/parameters/workspace"
      responses:
        "200": { $ref: "#/components/responses/Export" }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "422": { $ref: "#/components/responses/BadInput" }
        "429": { $ref: "#/components/responses/RateLimited" }
        default: { $ref: "#/components/responses/Failure" }

  /openapi.json:
    get:
      operationId: getOpenApi
      summary: Get this description
      security: []
      responses:
        "200":
          description: The OpenAPI document.
          content:
            application/json:
              schema: { type: object }
        default: { $ref: "#/components/responses/Failure" }

components:
  securitySchemes:
    bearer: { type: http, scheme: bearer, description: An API key or an access token. }
    apiKey: { type: apiKey, in: header, name: X-API-Key }

  headers:
    ETag:
      description: The link's `revision` in quotes, for If-Match.
      required: true
      schema: { type: string }
    Location:
      description: The path of the link, import or webhook in this API.
      required: true
      schema: { type: string }

  parameters:
    code:
      name: code
      in: path
      required: true
      description: Any of the link's codes, as one percent-encoded segment, so `shop/spring` is `shop%2Fspring`. Case matters.
      schema: { type: string }
    domain:
      name: domain
      in: query
      description: The short URL's host. A code without it is on the default domain.
      schema: { type: string }
    workspace:
      name: Hopline-Workspace
      in: header
      description: The id of the workspace that an access token acts in. An API key has its own.
      schema: { type: string }
    idempotencyKey:
      name: Idempotency-Key
      in: header
      description: Makes a retry safe. For 24 hours, the same caller, key and input get the same links.
      schema: { type: string, maxLength: 255 }
    ifMatch:
      name: If-Match
      in: header
      description: The ETag that the link must still have, or nothing is done.
      schema: { type: string }
    pageLimit:
      name: limit
      in: query
      description: The size of the page.
      schema: { type: integer, minimum: 1, maximum: 100, default: 25 }
    cursor:
      name: cursor
      in: query
      description: The `next_cursor` of the page before, asked for in the same order.
      schema: { type: string }
    order:
      name: order
      in: query
      description: The order of the links. `most_clicked` counts `imported_clicks` too, and also needs stats:read.
      schema: { type: string, enum: [newest, oldest, most_clicked], default: newest }
    search:
      name: search
      in: query
      description: Matches the starts of words in the code, title, tags, destination and UTM values, in any case.
      schema: { type: string }
    tag:
      name: tag
      in: query
      description: One of the link's tags.
      schema: { type: string }
    tags:
      name: tags
      in: query
      description: Tags that the link has all of, as in `tags=a&tags=b`.
      schema: { type: array, maxItems: 50, items: { type: string } }
    any_tags:
      name: any_tags
      in: query
      description: Tags that the link has at least one of, as in `any_tags=a&any_tags=b`.
      schema: { type: array, maxItems: 50, items: { type: string } }
    created_after:
      name: created_after
      in: query
      description: The link was made at this time or later. An RFC 3339 time, or a date for the start of that day in UTC.
      schema: { type: string }
    created_before:
      name: created_before
      in: query
      description: The link was made before this time. An RFC 3339 time, or a date for the start of that day in UTC.
      schema: { type: string }
    creator_id:
      name: creator_id
      in: query
      description: The id of the user who made the link, themselves or with an API key of theirs.
      schema: { type: string }
    external_id:
      name: external_id
      in: query
      description: The link's `external_id`, exactly.
      schema: { type: string }
    status:
      name: status
      in: query
      description: The link's status now.
      schema: { $ref: "#/components/schemas/Status" }
    clicked:
      name: clicked
      in: query
      description: Whether a person has clicked the link. It also needs stats:read.
      schema: { type: boolean }
    broken:
      name: broken
      in: query
      description: Whether the link's destination has failed the dead-link check repeatedly.
      schema: { type: boolean }
    from:
      name: from
      in: query
      description: An RFC 3339 time, floored to the minute, or a date for the start of that day. By default, the link's creation.
      schema: { type: string }
    to:
      name: to
      in: query
      description: An RFC 3339 time, which is exclusive, or a date, which is inclusive. By default, now.
      schema: { type: string }
    start_date:
      name: start_date
      in: query
      description: An RFC 3339 time, floored to the minute, or a date for the start of that day. By default, the link's creation.
      schema: { type: string }
    end_date:
      name: end_date
      in: query
      description: An RFC 3339 time, which is exclusive, or a date, which is inclusive. By default, now.
      schema: { type: string }
    granularity:
      name: granularity
      in: query
      description: The length of a bucket. Weeks start on Monday.
      schema: { type: string, enum: [minute, hour, day, week, month], default: day }
    time_zone:
      name: time_zone
      in: query
      description: The IANA zone in which dates are read and buckets are cut.
      schema: { type: string, default: UTC }
    sliceLimit:
      name: limit
      in: query
      description: How many values to name. The rest are summed in a last entry, "(other)".
      schema: { type: integer, minimum: 1, maximum: 250, default: 10 }
    breakdown:
      name: breakdown
      in: query
      description: Dimensions to count by, separated by commas. They are `domain` and the names of the filters, such as `channel,utm_source`.
      schema: { type: string }
    compare:
      name: compare
      in: query
      description: Adds the figures of an earlier period. Of a range that is not over, it has only the same part.
      schema: { type: string, enum: [period_before, year_before] }
    conversion:
      name: conversion
      in: query
      description: Takes only the conversions with this name, and their revenue.
      schema: { type: string }
    referrer:
      name: referrer
      in: query
      description: Keeps only the clicks with this value, in any case. The referring host or app, or "(direct)".
      schema: { type: string }
    site:
      name: site
      in: query
      description: Keeps only the clicks with this value, in any case. The referring site by name, such as Facebook, or else its host.
      schema: { type: string }
    channel:
      name: channel
      in: query
      description: Keeps only the clicks with this value, in any case. paid, email, sms, social, search, qr, referral or direct.
      schema: { type: string }
    device:
      name: device
      in: query
      description: Keeps only the clicks with this value, in any case. desktop, mobile or tablet.
      schema: { type: string }
    browser:
      name: browser
      in: query
      description: Keeps only the clicks with this value, in any case. Such as Firefox.
      schema: { type: string }
    os:
      name: os
      in: query
      description: Keeps only the clicks with this value, in any case. Such as Android.
      schema: { type: string }
    country:
      name: country
      in: query
      description: Keeps only the clicks with this value, in any case. ISO 3166-1 alpha-2.
      schema: { type: string }
    city:
      name: city
      in: query
      description: Keeps only the clicks with this value, in any case. Such as "London, GB".
      schema: { type: string }
    variant:
      name: variant
      in: query
      description: Keeps only the clicks with this value, in any case. The id of a variant.
      schema: { type: string }
    source:
      name: source
      in: query
      description: Keeps only the clicks with this value, in any case. qr for a scan, and link for any other click.
      schema: { type: string }
    utm_source:
      name: utm_source
      in: query
      description: Keeps only the clicks with this value, in any case. The value of utm_source, or "(none)".
      schema: { type: string }
    utm_medium:
      name: utm_medium
      in: query
      description: Keeps only the clicks with this value, in any case. The value of utm_medium, or "(none)".
      schema: { type: string }
    utm_campaign:
      name: utm_campaign
      in: query
      description: Keeps only the clicks with this value, in any case. The value of utm_campaign, or "(none)".
      schema: { type: string }
    utm_term:
      name: utm_term
      in: query
      description: Keeps only the clicks with this value, in any case. The value of utm_term, or "(none)".
      schema: { type: string }
    utm_content:
      name: utm_content
      in: query
      description: Keeps only the clicks with this value, in any case. The value of utm_content, or "(none)".
      schema: { type: string }
    feedLimit:
      name: limit
      in: query
      description: The most clicks on the page.
      schema: { type: integer, minimum: 1, maximum: 1000, default: 100 }
    feedCursor:
      name: cursor
      in: query
      description: A cursor of the same link's or workspace's feed. By default, the feed starts with the oldest click that is kept.
      schema: { type: string }
    feedTag:
      name: tag
      in: query
      description: Only the links that have this tag now.
      schema: { type: string }
    feedCode:
      name: code
      in: query
      description: Only this link, as any of its codes or as a short URL. Give this or `tag`, or neither.
      schema: { type: string }
    workspaceFrom:
      name: from
      in: query
      description: An RFC 3339 time, floored to the minute, or a date for the start of that day. By default, the workspace's creation or its first click.
      schema: { type: string }
    clickDomain:
      name: domain
      in: query
      description: Keeps only the clicks on this domain.
      schema: { type: string }
    topLimit:
      name: limit
      in: query
      description: How many links to list.
      schema: { type: integer, minimum: 1, maximum: 100, default: 10 }
    tagPrefix:
      name: prefix
      in: query
      description: Only the tags that begin with this. Case matters.
      schema: { type: string }
    tagName:
      name: tag
      in: path
      required: true
      description: The tag, as one percent-encoded segment. Case matters.
      schema: { type: string }
    webhookId:
      name: id
      in: path
      required: true
      description: The webhook's `id`.
      schema: { type: string }
    deliveryId:
      name: id
      in: path
      required: true
      description: The delivery's `id`.
      schema: { type: string }
    deliveryStatus:
      name: status
      in: query
      description: Only the deliveries with this status.
      schema: { type: string, enum: [pending, delivered, failed] }
    webhook-id:
      name: webhook-id
      in: header
      required: true
      description: The delivery's id, which is the same in every retry. Skip one that you have handled.
      schema: { type: string }
    webhook-timestamp:
      name: webhook-timestamp
      in: header
      required: true
      description: The time of this attempt, in Unix seconds.
      schema: { type: string }
    webhook-signature:
      name: webhook-signature
      in: header
      required: true
      description: A signature by each secret in force, to be checked with a Standard Webhooks library.
      schema: { type: string }
    importId:
      name: id
      in: path
      required: true
      description: The import's `id`.
      schema: { type: string }
    file_name:
      name: file_name
      in: query
      description: A name to know the import by.
      schema: { type: string }
    encoding:
      name: encoding
      in: query
      description: As in `ImportSettings`. It serves the preview, and each run that names none.
      schema: { type: string }
    format:
      name: format
      in: query
      description: CSV, or JSON Lines.
      schema: { type: string, enum: [csv, jsonl], default: csv }
    bom:
      name: bom
      in: query
      description: Whether CSV starts with a UTF-8 byte order mark, which Excel needs. JSON Lines never does.
      schema: { type: boolean, default: true }
    exportTag:
      name: tag
      in: query
      description: Only the links that have this tag now. Case matters, and a tag that no link has gets 404.
      schema: { type: string }
    exportCode:
      name: code
      in: query
      description: The one link to export for, as any of its codes, with or without a slash in front, or as a short URL, which overrides `domain`.
      schema: { type: string }
    exportDomain:
      name: domain
      in: query
      description: The host that `code` is on. Without `code`, it keeps only the clicks on this domain.
      schema: { type: string }
    exportBundle:
      name: bundle
      in: query
      description: "Only the links that are now in the bundle with this id. It also needs links:read."
      schema: { type: string }
    exportFrom:
      name: from
      in: query
      description: An RFC 3339 time, or a date for the start of that day.
      schema: { type: string }
    by:
      name: by
      in: query
      description: What each row counts. `link` and `tag` also need links:read.
      schema: { type: string, enum: [hour, day, week, month, link, tag, referrer, device, browser, os, country, city, variant, source, site, channel, domain, utmSource, utmMedium, utmCampaign, utmTerm, utmContent], default: day }

  responses:
    Report:
      description: A streamed file. If it cannot be finished, the connection is broken.
      content:
        text/csv:
          schema: { type: string, format: binary }
    Export:
      description: A streamed file. If it cannot be finished, the connection is broken.
      content:
        text/csv:
          schema: { type: string, format: binary }
        application/x-ndjson:
          schema: { type: string, format: binary }
    Received:
      description: The delivery is done. After any other answer but 410, or none within 15 seconds, it is tried again.
    NoWebhook:
      description: The workspace has no such webhook or delivery.
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }
    NoImport:
      description: The workspace has no such import.
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }
    Malformed:
      description: The body is not JSON in UTF-8.
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }
    Unauthenticated:
      description: The key or token is missing, wrong, expired or revoked.
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }
    Forbidden:
      description: The caller lacks the scope, or is suspended.
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }
    NotFound:
      description: The workspace has no such link.
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }
    Conflict:
      description: The alias is taken, the Idempotency-Key was used with other input, or an upsert cannot tell which link is meant.
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }
    Changed:
      description: The link is no longer at the revision in If-Match.
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }
    TooLarge:
      description: The body is over 16 MB, or 1 MB without the scope to write links, a list in it has over 10,000 items, or a file to import is over 1 GB.
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }
    NotJSON:
      description: The Content-Type is not application/json.
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }
    BadInput:
      description: A field or parameter is wrong. `errors` names each one.
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }
    RateLimited:
      description: The request rate, a quota or the caller's share of the server is used up for now.
      headers:
        Retry-After: { description: Seconds to wait., required: true, schema: { type: integer } }
        RateLimit: { description: What is left of each limit and when it resets., schema: { type: string } }
        RateLimit-Policy: { description: The size and window of each limit., schema: { type: string } }
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }
    Failure:
      description: Any other error, such as 503 with Retry-After while the database is down.
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }

  schemas:
    Status:
      description: What a visit gets. Only an active link redirects to `long_url`.
      type: string
      enum: [active, scheduled, expired, used_up, disabled, blocked, domain_removed]

    Link:
      type: object
      required: [code, codes, domain, short_url, long_url, title, tags, external_id, metadata, status, disabled, redirect_type, starts_at, expires_at, max_clicks, spent_clicks, fallback_url, fallback_when_broken, broken, blocks, rules, variants, deep_links, utm, forward_query, forward_path, track_conversions, card, has_password, has_secret_code, fetching_title, revision, created_at, created_by, updated_at]
      properties:
        code: { type: string, description: The short URL's path without its leading slash. }
        codes: { type: array, items: { type: string }, description: "Every code that leads here, `code` first." }
        domain: { type: string, description: The short URL's host. }
        short_url: { type: string, description: The address to hand out. }
        long_url: { type: string, description: The destination as the redirect sends it. }
        title: { type: string, nullable: true }
        tags: { type: array, items: { type: string } }
        external_id: { type: string, nullable: true }
        metadata: { nullable: true, description: Any JSON value. }
        status: { $ref: "#/components/schemas/Status" }
        disabled: { type: boolean }
        redirect_type: { type: integer, enum: [301, 302, 307, 308] }
        starts_at: { type: string, format: date-time, nullable: true }
        expires_at: { type: string, format: date-time, nullable: true }
        max_clicks: { type: integer, nullable: true }
        spent_clicks: { type: integer, description: "The redirects that it has given while it had `max_clicks`." }
        fallback_url: { type: string, nullable: true, description: "Where a visit goes while the link is expired, used up or disabled." }
        fallback_when_broken: { type: boolean, description: "Whether a visit also goes to `fallback_url` while the link is broken." }
        broken: { type: boolean, description: Whether the destination has failed the dead-link check repeatedly. }
        blocks: { type: array, items: { $ref: "#/components/schemas/Block" }, description: Why the link is blocked. No edit lifts a block. }
        rules: { type: array, maxItems: 50, items: { $ref: "#/components/schemas/Rule" }, description: Tried in order. The first that a visitor meets decides. }
        variants: { type: array, maxItems: 10, items: { $ref: "#/components/schemas/Variant" }, description: A split that takes the place of `long_url`. }
        deep_links: { $ref: "#/components/schemas/DeepLinks" }
        utm: { $ref: "#/components/schemas/Utm" }
        forward_query: { type: boolean, description: Whether the query of the visited short URL is added to the destination. }
        forward_path: { type: boolean, description: "Whether the rest of the visited path is added to the destination's, so that `/docs/a/b` leads to its `/a/b`." }
        track_conversions: { type: boolean, description: "Whether each visitor's destination gets a click id in `hl_click`, by which to report a conversion." }
        card: { $ref: "#/components/schemas/Card" }
        has_password: { type: boolean, description: Whether visitors must give a password. }
        has_secret_code: { type: boolean, description: Whether one of its codes is of the secret style. }
        fetching_title: { type: boolean, description: Whether the page's title is still to be fetched. }
        revision: { type: integer, format: int64, description: Grows with every change. }
        created_at: { type: string, format: date-time }
        created_by: { type: string, nullable: true, description: "The e-mail address of the user, or the name of the key, that made it. Null if that was not recorded." }
        updated_at: { type: string, format: date-time }
        click_count: { type: integer, format: int64, description: Clicks over all time. Only a GET by a caller with stats:read has it. }
        imported_clicks: { type: integer, format: int64, description: "Clicks from before the link was imported, less those that were imported singly. They are not in `click_count`, and are shown with it." }

    Rule:
      description: Sends the visitors who meet all of its conditions to `url`. Any entry of a list meets it.
      type: object
      additionalProperties: false
      required: [url]
      properties:
        countries: { type: array, items: { type: string }, description: ISO 3166-1 alpha-2. }
        devices: { type: array, items: { type: string }, description: "desktop, mobile or tablet." }
        operating_systems: { type: array, items: { type: string }, description: Such as iOS or Android. }
        languages: { type: array, items: { type: string }, description: The first choice in Accept-Language. `pt` takes in `pt-BR`. }
        parameters:
          description: All must be in the query of the visited short URL.
          type: array
          items:
            type: object
            additionalProperties: false
            required: [name]
            properties:
              name: { type: string }
              value: { type: string, description: "By default, any." }
        from: { type: string, format: date-time, description: Inclusive. }
        until: { type: string, format: date-time, description: Exclusive. }
        url: { type: string, description: It is checked like `long_url`. }

    Variant:
      description: One arm of a split. A visitor keeps getting the same one.
      type: object
      additionalProperties: false
      required: [url]
      properties:
        id: { type: string, maxLength: 32, description: "Its name in statistics. By default, derived from `url`." }
        url: { type: string, description: It is checked like `long_url`. }
        weight: { type: integer, minimum: 0, maximum: 10000, default: 1, description: Its share relative to the others'. 0 pauses it. }

    DeepLinks:
      description: Destinations that lead into apps. Only `ios` and `android` may have an app's own scheme.
      type: object
      nullable: true
      additionalProperties: false
      properties:
        ios: { type: string }
        android: { type: string }
        fallback: { type: string, description: The web address for a visitor who lacks the app. }

    Utm:
      description: Parameters added to the destination that a visitor gets, unless it has them.
      type: object
      nullable: true
      additionalProperties: false
      properties:
        source: { type: string, maxLength: 255 }
        medium: { type: string, maxLength: 255 }
        campaign: { type: string, maxLength: 255 }
        term: { type: string, maxLength: 255 }
        content: { type: string, maxLength: 255 }

    Card:
      description: The Open Graph preview that crawlers get in place of the redirect.
      type: object
      nullable: true
      additionalProperties: false
      properties:
        title: { type: string, maxLength: 200 }
        description: { type: string, maxLength: 500 }
        image_url: { type: string }

    Block:
      description: One reason for which a link is blocked.
      type: object
      required: [source, reason, expires_at]
      properties:
        source: { type: string, enum: [list, admin, safe_browsing, web_risk], description: Who blocked it. }
        reason: { type: string, description: What the source found. }
        expires_at: { type: string, format: date-time, nullable: true, description: "When it lapses, unless the source confirms it first." }

    LinkPage:
      type: object
      required: [data, next_cursor]
      properties:
        data: { type: array, items: { $ref: "#/components/schemas/Link" } }
        next_cursor: { type: string, nullable: true, description: Null on the last page. }

    TrashedLink:
      type: object
      required: [code, codes, domain, short_url, long_url, title, tags, deleted_at, deleted_by, erases_at]
      properties:
        code: { type: string }
        codes: { type: array, items: { type: string } }
        domain: { type: string }
        short_url: { type: string }
        long_url: { type: string }
        title: { type: string, nullable: true }
        tags: { type: array, items: { type: string } }
        deleted_at: { type: string, format: date-time }
        deleted_by: { type: string, nullable: true, description: "The user's e-mail address or the key's name. Null if the installation deleted it, some time after it expired." }
        erases_at: { type: string, format: date-time }

    TrashPage:
      type: object
      required: [data, next_cursor]
      properties:
        data: { type: array, items: { $ref: "#/components/schemas/TrashedLink" } }
        next_cursor: { type: string, nullable: true, description: Null on the last page. }

    NewLink:
      type: object
      additionalProperties: false
      required: [long_url]
      properties:
        long_url: { type: string, description: "Up to 8,192 bytes: an http, https, mailto, tel or sms URL, or one of a scheme that the installation allows. A bare host gets `https://`." }
        alias: { type: string, nullable: true, description: "A code of 1 to 64 letters, digits, emoji and `-_.~`, in up to 4 segments. By default one is generated." }
        domain: { type: string, nullable: true, description: "The host of one of the workspace's verified domains. By default, the default domain." }
        code_style: { type: string, enum: [random, compact, readable, secret], description: "How the code is generated: 7 characters, 6 for SMS, 8 without look-alikes, or 22 that cannot be guessed." }
        prefix: { type: string, nullable: true, description: Path segments to put before a generated code. }
        reuse_existing: { type: boolean, description: "Return the active link that was made from the same input, if there is one. It also needs links:read." }
        title: { type: string, nullable: true, maxLength: 500 }
        tags: { type: array, nullable: true, maxItems: 50, items: { type: string, maxLength: 64 } }
        external_id: { type: string, nullable: true, maxLength: 255, description: The caller's own reference. Not unique. }
        metadata: { nullable: true, description: Any JSON value of up to 4 KB. }
        redirect_type: { type: integer, enum: [301, 302, 307, 308], description: The HTTP status of the redirect. 302 by default. }
        starts_at: { type: string, format: date-time, nullable: true }
        expires_at: { type: string, format: date-time, nullable: true, description: "Null is never. Absent is the installation's default lifetime, if it has one." }
        expires_in_days: { type: integer, nullable: true, minimum: 1, maximum: 36500, description: "Days of 24 hours from creation, in place of `expires_at`." }
        max_clicks: { type: integer, format: int32, nullable: true, minimum: 1, description: How many redirects the link gives. }
        fallback_url: { type: string, nullable: true, description: "Where a visit goes while the link is expired, used up or disabled. It is checked like `long_url`." }
        fallback_when_broken: { type: boolean, description: "Whether a visit also goes to `fallback_url` while the link is broken." }
        rules: { type: array, nullable: true, maxItems: 50, items: { $ref: "#/components/schemas/Rule" }, description: Tried in order. The first that a visitor meets decides. }
        variants: { type: array, nullable: true, maxItems: 10, items: { $ref: "#/components/schemas/Variant" }, description: A split that takes the place of `long_url`. }
        deep_links: { $ref: "#/components/schemas/DeepLinks" }
        utm: { $ref: "#/components/schemas/Utm" }
        forward_query: { type: boolean, description: Whether the query of the visited short URL is added to the destination. }
        forward_path: { type: boolean, description: "Whether the rest of the visited path is added to the destination's, so that `/docs/a/b` leads to its `/a/b`." }
        track_conversions: { type: boolean, description: "Whether each visitor's destination gets a click id in `hl_click`, by which to report a conversion." }
        card: { $ref: "#/components/schemas/Card" }
        utm_template: { type: string, nullable: true, description: The name of a template that fills the fields that `utm` leaves out. }
        password: { type: string, nullable: true, maxLength: 128, description: What visitors must give before they see the destination. Only its hash is kept. }
        fetch_title: { type: boolean, description: Have the page's title fetched in the background. }

    NewLinks:
      type: object
      additionalProperties: false
      required: [links]
      properties:
        links: { type: array, maxItems: 1000, items: { $ref: "#/components/schemas/NewLink" } }

    BulkResults:
      type: object
      required: [results]
      properties:
        results:
          type: array
          items:
            description: What a single create would have answered. It has `link` or `error`.
            type: object
            required: [status]
            properties:
              status: { type: integer }
              link: { $ref: "#/components/schemas/Link" }
              error: { $ref: "#/components/schemas/Problem" }

    LinkUpsert:
      description: The link that an external id stands for. Of one that exists, an absent field is kept, and null clears a setting.
      type: object
      additionalProperties: false
      required: [external_id, long_url]
      properties:
        long_url: { type: string, description: "Up to 8,192 bytes: an http, https, mailto, tel or sms URL, or one of a scheme that the installation allows. A bare host gets `https://`." }
        alias: { type: string, nullable: true, description: "Becomes the link's code. By default, a new link gets a generated one." }
        domain: { type: string, nullable: true, description: The domain of a new link. One that exists must be on it. }
        code_style: { type: string, enum: [random, compact, readable, secret], description: How the code of a new link is generated. }
        prefix: { type: string, nullable: true, description: Path segments to put before the generated code of a new link. }
        title: { type: string, nullable: true, maxLength: 500 }
        tags: { type: array, nullable: true, maxItems: 50, items: { type: string, maxLength: 64 } }
        external_id: { type: string, minLength: 1, maxLength: 255, description: "The caller's own reference, by which the link is found." }
        metadata: { nullable: true, description: Any JSON value of up to 4 KB. }
        redirect_type: { type: integer, enum: [301, 302, 307, 308], description: The HTTP status of the redirect. A new link has 302 by default. }
        starts_at: { type: string, format: date-time, nullable: true }
        expires_at: { type: string, format: date-time, nullable: true, description: "Null is never. Absent gives a new link the installation's default lifetime." }
        expires_in_days: { type: integer, nullable: true, minimum: 1, maximum: 36500, description: "Days of 24 hours from creation, in place of `expires_at`. It counts only for a new link." }
        max_clicks: { type: integer, format: int32, nullable: true, minimum: 1, description: How many redirects the link gives. }
        fallback_url: { type: string, nullable: true, description: "Where a visit goes while the link is expired, used up or disabled. It is checked like `long_url`." }
        fallback_when_broken: { type: boolean, description: "Whether a visit also goes to `fallback_url` while the link is broken." }
        rules: { type: array, nullable: true, maxItems: 50, items: { $ref: "#/components/schemas/Rule" }, description: Tried in order. The first that a visitor meets decides. }
        variants: { type: array, nullable: true, maxItems: 10, items: { $ref: "#/components/schemas/Variant" }, description: A split that takes the place of `long_url`. }
        deep_links: { $ref: "#/components/schemas/DeepLinks" }
        utm: { $ref: "#/components/schemas/Utm" }
        forward_query: { type: boolean, description: Whether the query of the visited short URL is added to the destination. }
        forward_path: { type: boolean, description: "Whether the rest of the visited path is added to the destination's, so that `/docs/a/b` leads to its `/a/b`." }
        track_conversions: { type: boolean, description: "Whether each visitor's destination gets a click id in `hl_click`, by which to report a conversion." }
        card: { $ref: "#/components/schemas/Card" }
        utm_template: { type: string, nullable: true, description: The name of a template that fills the fields that `utm` leaves out. }
        password: { type: string, nullable: true, maxLength: 128, description: What visitors must give before they see the destination. Only its hash is kept. }
        fetch_title: { type: boolean, description: Have the title of a new link's page fetched in the background. }

    LinkUpserts:
      type: object
      additionalProperties: false
      required: [links]
      properties:
        links: { type: array, maxItems: 1000, items: { $ref: "#/components/schemas/LinkUpsert" } }

    UpsertOutcome: { type: string, enum: [created, updated, unchanged] }

    Upserted:
      type: object
      required: [outcome, link]
      properties:
        outcome: { $ref: "#/components/schemas/UpsertOutcome" }
        link: { $ref: "#/components/schemas/Link" }

    UpsertResult:
      description: What a single upsert would have answered. It has `outcome` and `link`, or `error`.
      type: object
      required: [status]
      properties:
        status: { type: integer }
        outcome: { $ref: "#/components/schemas/UpsertOutcome" }
        link: { $ref: "#/components/schemas/Link" }
        error: { $ref: "#/components/schemas/Problem" }

    UpsertResults:
      type: object
      required: [results]
      properties:
        results: { type: array, items: { $ref: "#/components/schemas/UpsertResult" } }

    LinkChange:
      description: An absent field is kept, and null clears it.
      type: object
      additionalProperties: false
      properties:
        long_url: { type: string }
        alias: { type: string, description: Becomes the link's code. Its earlier codes keep redirecting. }
        title: { type: string, nullable: true, maxLength: 500 }
        tags: { type: array, nullable: true, maxItems: 50, items: { type: string, maxLength: 64 }, description: Replaces all the tags. }
        external_id: { type: string, nullable: true, maxLength: 255 }
        metadata: { nullable: true, description: Replaces all the metadata. }
        redirect_type: { type: integer, enum: [301, 302, 307, 308] }
        starts_at: { type: string, format: date-time, nullable: true }
        expires_at: { type: string, format: date-time, nullable: true }
        max_clicks: { type: integer, format: int32, nullable: true, minimum: 1, description: "How many redirects the link gives, those in `spent_clicks` included." }
        reset_spent_clicks: { type: boolean, description: "True sets `spent_clicks` to 0." }
        fallback_url: { type: string, nullable: true, description: "Where a visit goes while the link is expired, used up or disabled. It is checked like `long_url`." }
        fallback_when_broken: { type: boolean, description: "Whether a visit also goes to `fallback_url` while the link is broken." }
        disabled: { type: boolean }
        rules: { type: array, nullable: true, maxItems: 50, items: { $ref: "#/components/schemas/Rule" }, description: Tried in order. The first that a visitor meets decides. }
        variants: { type: array, nullable: true, maxItems: 10, items: { $ref: "#/components/schemas/Variant" }, description: A split that takes the place of `long_url`. }
        deep_links: { $ref: "#/components/schemas/DeepLinks" }
        utm: { $ref: "#/components/schemas/Utm" }
        forward_query: { type: boolean, description: Whether the query of the visited short URL is added to the destination. }
        forward_path: { type: boolean, description: "Whether the rest of the visited path is added to the destination's, so that `/docs/a/b` leads to its `/a/b`." }
        track_conversions: { type: boolean, description: "Whether each visitor's destination gets a click id in `hl_click`, by which to report a conversion." }
        card: { $ref: "#/components/schemas/Card" }
        utm_template: { type: string, nullable: true, description: The name of a template that fills the fields that `utm` leaves out. }
        password: { type: string, nullable: true, maxLength: 128, description: What visitors must give before they see the destination. Only its hash is kept. }
        fetch_title: { type: boolean, description: Have the page's title fetched in the background. }

    ShortenRequest:
      type: object
      additionalProperties: false
      required: [long_url]
      properties:
        long_url: { type: string }
        custom_alias: { type: string, nullable: true }
        expires_at: { type: string, format: date-time, nullable: true }

    Shortened:
      type: object
      required: [short_url, short_code, expires_at]
      properties:
        short_url: { type: string }
        short_code: { type: string }
        expires_at: { type: string, format: date-time, nullable: true }

    UrlInfo:
      type: object
      required: [long_url, created_at, click_count]
      properties:
        long_url: { type: string }
        created_at: { type: string, format: date-time }
        click_count: { type: integer, format: int64, nullable: true, description: Null for a caller without stats:read. }

    Stats:
      type: object
      required: [from, to, clicks, total_clicks, bot_clicks, unique_visitors_approx, as_of, conversions, conversion_rate, revenue]
      properties:
        from: { type: string, format: date-time }
        to: { type: string, format: date-time, description: Exclusive. }
        clicks:
          description: Every bucket of the range, empty ones too. At most 10,000.
          type: array
          items:
            type: object
            required: [start, clicks, conversions, conversion_rate, revenue]
            properties:
              start: { type: string, format: date-time }
              clicks: { type: integer, format: int64 }
              conversions: { $ref: "#/components/schemas/Conversions" }
              conversion_rate: { $ref: "#/components/schemas/ConversionRate" }
              revenue: { $ref: "#/components/schemas/Revenue" }
        total_clicks: { type: integer, format: int64 }
        bot_clicks: { type: integer, format: int64, description: Visits by crawlers and link previews. No other figure has them. }
        unique_visitors_approx: { type: integer, format: int64, description: Approximate visitor-days. A visitor is recognised for one UTC day. }
        as_of: { type: string, format: date-time, description: Clicks up to this time are in the figures. }
        conversions: { $ref: "#/components/schemas/Conversions" }
        conversion_rate: { $ref: "#/components/schemas/ConversionRate" }
        revenue: { $ref: "#/components/schemas/Revenue" }
        breakdowns:
          description: The values of each dimension in `breakdown`, by clicks.
          type: object
          additionalProperties:
            type: array
            items:
              type: object
              required: [name, clicks, conversions, conversion_rate, revenue]
              properties:
                name: { type: string }
                clicks: { type: integer, format: int64 }
                conversions: { $ref: "#/components/schemas/Conversions" }
                conversion_rate: { $ref: "#/components/schemas/ConversionRate" }
                revenue: { $ref: "#/components/schemas/Revenue" }
        ab_test: { $ref: "#/components/schemas/AbTest" }
        comparison: { $ref: "#/components/schemas/Stats" }

    Conversions: { type: integer, format: int64, description: "Those made in the period, without refunds." }
    ConversionRate: { type: number, nullable: true, description: Conversions for each click. Null where there are no clicks. }

    Revenue:
      description: Sales less refunds, in each currency.
      type: array
      items:
        type: object
        required: [currency, amount]
        properties:
          currency: { type: string, description: ISO 4217. }
          amount: { type: integer, format: int64, description: In the currency's smallest unit. }

    AbTest:
      description: How the variants of a split compare. It comes with `breakdown=variant` for one link.
      type: object
      required: [winner, verdict, variants]
      properties:
        winner: { type: string, nullable: true, description: "The id of the best variant, once its lead is too large to be chance." }
        verdict: { type: string, description: The same in plain words. }
        variants:
          type: array
          items:
            type: object
            required: [id, clicks, converted, rate, low, high]
            properties:
              id: { type: string }
              clicks: { type: integer, format: int64 }
              converted: { type: integer, format: int64, description: How many of those clicks led to a conversion. }
              rate: { type: number }
              low: { type: number, description: The lower end of the rate's 95% interval. }
              high: { type: number, description: Its upper end. }

    NewConversion:
      type: object
      additionalProperties: false
      required: [click_id, name, external_id]
      properties:
        click_id: { type: string, description: The `hl_click` parameter that the destination received. }
        name: { type: string, maxLength: 64, description: "What happened, such as sale or sign-up." }
        external_id: { type: string, maxLength: 255, description: "Your own id, such as an order number. A repeat of the name and this id changes nothing." }
        amount: { type: integer, format: int64, nullable: true, description: "In the currency's smallest unit, so 4990 for 49.90. Negative for a refund." }
        currency: { type: string, nullable: true, description: An ISO 4217 code. It comes with `amount`. }
        at: { type: string, format: date-time, nullable: true, description: "When it happened, between the click and now. By default, now." }

    Conversion:
      type: object
      required: [id, name, external_id, amount, currency, at, clicked_at]
      properties:
        id: { type: string }
        name: { type: string }
        external_id: { type: string }
        amount: { type: integer, format: int64, nullable: true }
        currency: { type: string, nullable: true }
        at: { type: string, format: date-time }
        clicked_at: { type: string, format: date-time }

    Click:
      description: One visit. Its dimensions are described with the filters of the same names.
      type: object
      required: [cursor, at, bot, code, external_id, metadata, referrer, site, channel, device, browser, os, country, city, variant, source, utm_source, utm_medium, utm_campaign, utm_term, utm_content, domain]
      properties:
        cursor: { type: string, description: Pass it as `cursor` to get the clicks after this one. }
        at: { type: string, format: date-time }
        bot: { type: boolean, description: "Whether it came from a crawler, link preview or script." }
        code: { type: string, description: The code that was visited. }
        external_id: { type: string, nullable: true, description: "The link's, as it is now." }
        metadata: { nullable: true, description: "The link's, as it is now. Null without `links:read`." }
        referrer: { type: string }
        site: { type: string }
        channel: { type: string }
        device: { type: string }
        browser: { type: string }
        os: { type: string }
        country: { type: string }
        city: { type: string }
        variant: { type: string }
        source: { type: string }
        utm_source: { type: string }
        utm_medium: { type: string }
        utm_campaign: { type: string }
        utm_term: { type: string }
        utm_content: { type: string }
        domain: { type: string }

    ClickPage:
      type: object
      required: [data, next_cursor, has_more, latest_cursor]
      properties:
        data: { type: array, items: { $ref: "#/components/schemas/Click" }, description: It may be short or empty though more follow. }
        next_cursor: { type: string, description: "Where to go on, also later, when there are new clicks." }
        has_more: { type: boolean, description: Whether the feed already goes on past this page. }
        latest_cursor: { type: string, description: Pass it as `cursor` to skip every click so far. }

    TopLink:
      type: object
      required: [link, clicks, conversions, conversion_rate, revenue]
      properties:
        link: { $ref: "#/components/schemas/Link" }
        clicks: { type: integer, format: int64, description: "By people, in the range." }
        conversions: { $ref: "#/components/schemas/Conversions" }
        conversion_rate: { $ref: "#/components/schemas/ConversionRate" }
        revenue: { $ref: "#/components/schemas/Revenue" }

    TopLinks:
      type: object
      required: [as_of, data]
      properties:
        as_of: { type: string, format: date-time, description: Clicks up to this moment are in the figures. }
        data: { type: array, items: { $ref: "#/components/schemas/TopLink" } }

    Tag:
      type: object
      required: [name, link_count, exact]
      properties:
        name: { type: string }
        link_count: { type: integer, description: "It stops at 10,000." }
        exact: { type: boolean, description: False if more links than `link_count` have the tag. }

    TagPage:
      type: object
      required: [data, next_cursor]
      properties:
        data: { type: array, items: { $ref: "#/components/schemas/Tag" } }
        next_cursor: { type: string, nullable: true, description: Null on the last page. }

    TagRename:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: { type: string, maxLength: 64, description: The new name. }

    TagChange:
      type: object
      required: [tag, to, changed, done]
      properties:
        tag: { type: string }
        to: { type: string, nullable: true, description: Null for a removal. }
        changed: { type: integer, description: The links so far. }
        done: { type: boolean }

    WebhookEvents: { type: array, minItems: 1, items: { type: string, enum: [link.created, link.updated, link.deleted, link.recovered, link.expired, link.blocked, link.unblocked, link.broken, clicks.recorded, conversion.recorded] } }

    NewWebhook:
      type: object
      additionalProperties: false
      required: [url, events]
      properties:
        url: { type: string, description: An http or https URL. }
        events: { $ref: "#/components/schemas/WebhookEvents" }
        tag: { type: string, nullable: true, maxLength: 64, description: Narrows it to the events of links that have this tag. }
        description: { type: string, nullable: true, maxLength: 500 }

    WebhookChange:
      description: An absent field is kept, and null clears it.
      type: object
      additionalProperties: false
      properties:
        url: { type: string, description: Whoever changes it becomes the webhook's maker. }
        events: { $ref: "#/components/schemas/WebhookEvents" }
        tag: { type: string, nullable: true, maxLength: 64, description: Null widens it to every link. }
        description: { type: string, nullable: true, maxLength: 500 }
        enabled: { type: boolean, description: One that is enabled again is not sent what happened in between. }

    SecretRotation:
      type: object
      additionalProperties: false
      properties:
        overlap_hours: { type: integer, minimum: 0, maximum: 168, description: "How long the old secret signs beside the new one: 24 unless given. Give 0 if it has leaked." }

    Webhook:
      type: object
      required: [id, url, description, events, tag, enabled, disabled_reason, maker_id, maker_name, failing_since, paused_until, created_at, updated_at]
      properties:
        id: { type: string }
        url: { type: string }
        description: { type: string, nullable: true }
        events: { $ref: "#/components/schemas/WebhookEvents" }
        tag: { type: string, nullable: true, description: "It gets only the events of links that have this tag, and follows a renaming of it. Null for every link." }
        enabled: { type: boolean }
        disabled_reason: { type: string, nullable: true, enum: [manual, gone, failing, maker_lost_access, null] }
        maker_id: { type: string, nullable: true, description: "The user who last set its URL or took it over, or who made the key that did." }
        maker_name: { type: string, nullable: true, description: "That user's e-mail address or that key's name, as it was then." }
        failing_since: { type: string, format: date-time, nullable: true, description: The first failure since the last success. }
        paused_until: { type: string, format: date-time, nullable: true, description: When the wait ends that it asked for with Retry-After. }
        created_at: { type: string, format: date-time }
        updated_at: { type: string, format: date-time }

    WebhookWithSecret:
      type: object
      required: [webhook, secret]
      properties:
        webhook: { $ref: "#/components/schemas/Webhook" }
        secret: { type: string, description: What its deliveries are signed with. It is not shown again. }

    WebhookPage:
      type: object
      required: [data, next_cursor]
      properties:
        data: { type: array, items: { $ref: "#/components/schemas/Webhook" } }
        next_cursor: { type: string, nullable: true, description: Null on the last page. }

    Delivery:
      description: One event for one webhook. It is kept for 7 days after it ends.
      type: object
      required: [id, webhook_id, event, payload, status, attempts, next_attempt_at, created_at]
      properties:
        id: { type: string, description: The webhook-id header. }
        webhook_id: { type: string }
        event: { type: string, enum: [link.created, link.updated, link.deleted, link.recovered, link.expired, link.blocked, link.unblocked, link.broken, clicks.recorded, conversion.recorded, webhook.test] }
        payload: { nullable: true, description: "The body, as the callbacks of `createWebhook` describe it. Null if it was past the daily allowance." }
        status: { type: string, enum: [pending, delivered, failed] }
        attempts: { type: array, items: { $ref: "#/components/schemas/Attempt" }, description: "The latest 30, oldest first." }
        next_attempt_at: { type: string, format: date-time, nullable: true }
        created_at: { type: string, format: date-time }

    Attempt:
      type: object
      required: [at, duration_ms, status_code, error]
      properties:
        at: { type: string, format: date-time }
        duration_ms: { type: integer }
        status_code: { type: integer, nullable: true, description: Null if there was no answer. }
        error: { type: string, nullable: true, description: Why there was none. }

    DeliveryPage:
      type: object
      required: [data, next_cursor]
      properties:
        data: { type: array, items: { $ref: "#/components/schemas/Delivery" } }
        next_cursor: { type: string, nullable: true, description: Null on the last page. }

    LinkEvent:
      type: object
      required: [type, timestamp, data]
      properties:
        type: { type: string, enum: [link.created, link.updated, link.deleted, link.recovered, link.expired, link.blocked, link.unblocked, link.broken] }
        timestamp: { type: string, format: date-time }
        data:
          type: object
          required: [workspaceId, link]
          properties:
            workspaceId: { type: string }
            link: { $ref: "#/components/schemas/EventLink" }
            changedFields: { type: array, items: { type: string }, description: "What a link.updated changed, by the names in GraphQL." }

    ClicksEvent:
      type: object
      required: [type, timestamp, data]
      properties:
        type: { type: string, enum: [clicks.recorded] }
        timestamp: { type: string, format: date-time }
        data:
          type: object
          required: [workspaceId, clicks]
          properties:
            workspaceId: { type: string }
            clicks: { type: array, items: { $ref: "#/components/schemas/EventClick" }, description: "Up to 1,000. Each click is in exactly one batch." }

    ConversionEvent:
      type: object
      required: [type, timestamp, data]
      properties:
        type: { type: string, enum: [conversion.recorded] }
        timestamp: { type: string, format: date-time }
        data:
          type: object
          required: [workspaceId, conversion, click]
          properties:
            workspaceId: { type: string }
            conversion: { $ref: "#/components/schemas/EventConversion" }
            click: { $ref: "#/components/schemas/ConvertedClick" }

    TestEvent:
      type: object
      required: [type, timestamp, data]
      properties:
        type: { type: string, enum: [webhook.test] }
        timestamp: { type: string, format: date-time }
        data:
          type: object
          required: [workspaceId, webhookId]
          properties:
            workspaceId: { type: string }
            webhookId: { type: string }

    EventLink:
      description: The link as the event left it. Payloads have the names of the GraphQL API.
      type: object
      required: [id, revision, shortUrl, domain, code, codes, url, title, tags, externalId, metadata, status, broken, blocks, startsAt, expiresAt, maxClicks, createdAt, updatedAt]
      properties:
        id: { type: string, description: Its id in GraphQL. }
        revision: { type: integer, format: int64, description: "Events come in any order, so ignore one that is lower than you have." }
        shortUrl: { type: string }
        domain: { type: string }
        code: { type: string }
        codes: { type: array, items: { type: string } }
        url: { type: string }
        title: { type: string, nullable: true }
        tags: { type: array, items: { type: string } }
        externalId: { type: string, nullable: true }
        metadata: { nullable: true, description: Any JSON value. }
        status: { type: string, enum: [ACTIVE, SCHEDULED, EXPIRED, USED_UP, DISABLED, BLOCKED, DOMAIN_REMOVED, DELETED] }
        broken: { type: boolean }
        blocks: { type: array, items: { $ref: "#/components/schemas/EventBlock" } }
        startsAt: { type: string, format: date-time, nullable: true }
        expiresAt: { type: string, format: date-time, nullable: true }
        maxClicks: { type: integer, nullable: true }
        createdAt: { type: string, format: date-time }
        updatedAt: { type: string, format: date-time }

    EventBlock:
      type: object
      required: [source, reason]
      properties:
        source: { type: string, enum: [LIST, ADMIN, SAFE_BROWSING, WEB_RISK] }
        reason: { type: string }

    EventClick:
      type: object
      required: [cursor, at, bot, linkId, code, externalId, metadata, referrer, site, channel, device, browser, operatingSystem, country, city, variant, source, utmSource, utmMedium, utmCampaign, utmTerm, utmContent, domain]
      properties:
        cursor: { type: string, description: It works as `cursor` in the feed of clicks. }
        at: { type: string, format: date-time }
        bot: { type: boolean }
        linkId: { type: string }
        code: { type: string }
        externalId: { type: string, nullable: true }
        metadata: { nullable: true, description: "The link's, when the batch was made." }
        referrer: { type: string }
        site: { type: string }
        channel: { type: string }
        device: { type: string }
        browser: { type: string }
        operatingSystem: { type: string }
        country: { type: string }
        city: { type: string }
        variant: { type: string }
        source: { type: string }
        utmSource: { type: string }
        utmMedium: { type: string }
        utmCampaign: { type: string }
        utmTerm: { type: string }
        utmContent: { type: string }
        domain: { type: string }

    EventConversion:
      type: object
      required: [id, name, externalId, amount, currency, at]
      properties:
        id: { type: string }
        name: { type: string }
        externalId: { type: string }
        amount: { type: integer, format: int64, nullable: true, description: In the currency's smallest unit. Negative for a refund. }
        currency: { type: string, nullable: true }
        at: { type: string, format: date-time }

    ConvertedClick:
      type: object
      required: [at, linkId, shortUrl, externalId, metadata, referrer, site, channel, device, browser, operatingSystem, country, city, variant, source, utmSource, utmMedium, utmCampaign, utmTerm, utmContent, domain]
      properties:
        at: { type: string, format: date-time }
        linkId: { type: string }
        shortUrl: { type: string }
        externalId: { type: string, nullable: true }
        metadata: { nullable: true, description: The link's. }
        referrer: { type: string }
        site: { type: string }
        channel: { type: string }
        device: { type: string }
        browser: { type: string }
        operatingSystem: { type: string }
        country: { type: string }
        city: { type: string }
        variant: { type: string }
        source: { type: string }
        utmSource: { type: string }
        utmMedium: { type: string }
        utmCampaign: { type: string }
        utmTerm: { type: string }
        utmContent: { type: string }
        domain: { type: string }

    Summary:
      type: object
      required: [total_clicks, unique_visitors, top_countries]
      properties:
        total_clicks: { type: integer, format: int64 }
        unique_visitors: { type: integer, format: int64, description: Approximate visitor-days. A visitor is recognised for one UTC day. }
        top_countries:
          type: array
          items:
            type: object
            required: [country, clicks]
            properties:
              country: { type: string, description: "ISO 3166-1 alpha-2, (unknown) or (other)." }
              clicks: { type: integer, format: int64 }

    Timeline:
      type: object
      required: [data]
      properties:
        data:
          type: array
          items:
            type: object
            required: [date, clicks]
            properties:
              date: { type: string, format: date }
              clicks: { type: integer, format: int64 }

    Referrers:
      type: object
      required: [data]
      properties:
        data:
          type: array
          items:
            type: object
            required: [referrer, clicks]
            properties:
              referrer: { type: string, description: "A host without `www.`, an app's id, (direct) or (other)." }
              clicks: { type: integer, format: int64 }

    Devices:
      description: Percentages of the clicks, to two decimals. All are 0 when there is no click.
      type: object
      required: [desktop, mobile, tablet, unknown]
      properties:
        desktop: { type: number }
        mobile: { type: number }
        tablet: { type: number }
        unknown: { type: number }

    Import:
      description: An uploaded file and its latest run.
      type: object
      required: [id, kind, file_name, size, status, preview, settings, total_rows, progress, counts, remarks, failure, waiting_until, created_at, started_at, finished_at, expires_at]
      properties:
        id: { type: string }
        kind: { type: string, enum: [links, clicks], description: "What the file's rows are, as its columns show. Importing clicks also needs links:change and stats:read." }
        file_name: { type: string }
        size: { type: integer, format: int64, description: In bytes. }
        status: { type: string, enum: [uploaded, queued, running, done, failed, cancelled] }
        preview:
          description: What the start of the file shows. It has no columns if that is not in the encoding.
          type: object
          required: [source, columns, mapping, rows]
          properties:
            source: { type: string, nullable: true, description: The product whose export this is. }
            columns: { type: array, items: { type: string } }
            mapping: { type: array, items: { $ref: "#/components/schemas/Assignment" }, description: What was detected. }
            rows: { type: array, items: { type: array, items: { type: string } }, description: "The first few, with long cells shortened." }
            encodings:
              description: The usual encodings that the file may have, if it could not be decoded.
              type: array
              items:
                type: object
                required: [encoding, cells]
                properties:
                  encoding: { type: string }
                  cells: { type: array, items: { type: string }, description: "The first cells that are not UTF-8, read in it." }
        settings: { $ref: "#/components/schemas/ImportSettings" }
        total_rows: { type: integer, format: int64, description: Zero until the worker has read the file through. }
        progress: { type: number, minimum: 0, maximum: 1 }
        counts:
          description: The rows so far, by outcome. A dry run counts what would happen.
          type: object
          required: [created, updated, unchanged, skipped, failed]
          properties:
            created: { type: integer, format: int64 }
            updated: { type: integer, format: int64 }
            unchanged: { type: integer, format: int64, description: Rows that were there already. }
            skipped: { type: integer, format: int64 }
            failed: { type: integer, format: int64 }
        remarks: { type: array, items: { type: string }, description: "What the run leaves out of the file as a whole, such as columns." }
        failure: { type: string, nullable: true, description: Why the status is `failed`. }
        failure_fields: { type: array, items: { type: string }, description: "The inputs that `failure` is about, if any: settings such as `encoding` or `date_order`, or `file`." }
        waiting_until: { type: string, format: date-time, nullable: true, description: Set while the import waits for quota. }
        created_at: { type: string, format: date-time }
        started_at: { type: string, format: date-time, nullable: true }
        finished_at: { type: string, format: date-time, nullable: true }
        expires_at: { type: string, format: date-time, description: When the file and its reports are deleted. }

    ImportPage:
      type: object
      required: [data, next_cursor]
      properties:
        data: { type: array, items: { $ref: "#/components/schemas/Import" } }
        next_cursor: { type: string, nullable: true, description: Null on the last page. }

    ImportSettings:
      description: An empty object takes what was detected, and skips conflicts.
      type: object
      properties:
        dry_run: { type: boolean, description: "Count and report, and change no link." }
        on_conflict: { type: string, enum: [skip, update, new_code], default: skip, description: What to do with a row whose code is taken. }
        lift_restrictions: { type: boolean, description: "Lets an update loosen or remove a cap, start or expiry, replace or remove a password, and enable a link from an export." }
        mapping: { type: array, items: { $ref: "#/components/schemas/Assignment" }, description: Corrects what was detected. }
        domain: { type: string, description: The domain that takes every link. }
        date_order: { type: string, enum: [dmy, mdy, ymd], description: How to read 03/04/24 when the file does not show it. }
        encoding: { type: string, description: "The file's encoding, as any WHATWG label such as `windows-1252`. A byte order mark overrules it. UTF-8 by default." }
        time_zone: { type: string, description: The IANA zone of times that have no offset. UTC by default. }
        tags: { type: array, items: { type: string }, description: Added to every link. }

    Assignment:
      description: Says which column holds a field of a link.
      type: object
      required: [field]
      properties:
        field: { type: string, description: "A field such as `url`, `code`, `title`, `tags`, `external_id` or `created_at`." }
        column: { type: string, description: The column's name. Empty leaves the field out. }

    RowProblem:
      description: Why a row failed or was skipped, or what to know of one that was imported.
      type: object
      required: [line, outcome, code, field, detail]
      properties:
        line: { type: integer }
        outcome: { type: string, enum: [created, updated, unchanged, skipped, failed] }
        code: { type: string, nullable: true, description: An ErrorCode. }
        field: { type: string, nullable: true }
        detail: { type: string }

    RowProblemPage:
      type: object
      required: [data, next_cursor]
      properties:
        data: { type: array, items: { $ref: "#/components/schemas/RowProblem" } }
        next_cursor: { type: string, nullable: true, description: Null on the last page. }

    Problem:
      description: An error in the form of RFC 9457.
      type: object
      required: [type, title, status, detail, code]
      properties:
        type: { type: string, description: Always about:blank. Tell errors apart by `code`. }
        title: { type: string }
        status: { type: integer }
        detail: { type: string, description: Names the cause and what to do. }
        code: { $ref: "#/components/schemas/ErrorCode" }
        errors:
          description: With 409 and 422, the mistakes in the input. At most 20.
          type: array
          items:
            type: object
            required: [code, detail]
            properties:
              code: { $ref: "#/components/schemas/ErrorCode" }
              field: { type: string, description: "The field or parameter, such as `alias` or `links[3].tags`." }
              detail: { type: string }
        request_id: { type: string, description: The X-Request-Id of the answer. }

    ErrorCode:
      type: string
      enum: [INVALID, INVALID_URL, URL_BLOCKED, INVALID_ALIAS, ALIAS_TAKEN, NOT_FOUND, LIMIT_EXCEEDED, IDEMPOTENCY_CONFLICT, CONFLICT, UNAUTHENTICATED, FORBIDDEN, BAD_REQUEST, TOO_COMPLEX, RATE_LIMITED, PAST_RETENTION, UNAVAILABLE, INTERNAL]
