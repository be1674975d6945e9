// What each route takes and gives. `npm run check` makes openapi.d.ts from the OpenAPI document.
import type { paths } from "../openapi.js";

type Verb = "get" | "post" | "patch" | "delete";
type Operations = {
  [
    Entry in {
      [P in keyof paths]: {
        [V in Verb]: paths[P][V] extends object ? [`${Uppercase<V>} ${P}`, paths[P][V]] : never;
      }[Verb];
    }[keyof paths] as Entry[0]
  ]: Entry[1];
};

/** Such as "GET /v1/cases/{case_id}". */
export type Route = keyof Operations;

type Fields<T> = [NonNullable<T>] extends [never] ? object : NonNullable<T>;
type Content<T, Kind extends string> = T extends { content: Record<Kind, infer C> } ? C : never;
type Given<R extends Route, Where extends "path" | "query"> = Fields<
  Operations[R]["parameters"][Where]
>;
type Body<R extends Route> = Content<Operations[R]["requestBody"], "application/json">;
type Success<R extends Route> = Operations[R]["responses"][200];

/** The fields of the path and of the query. */
export type Query<R extends Route> = Given<R, "path"> & Given<R, "query">;
/** The fields of the path, and of the body or else the query. */
export type Request<R extends Route> = [Body<R>] extends [never]
  ? Query<R>
  : Given<R, "path"> & Body<R>;
export type Answer<R extends Route> = Content<Success<R>, "application/json">;
export type StreamEvent<R extends Route> = Content<Success<R>, "application/jsonl">;
/** A route that gives a file. */
export type FileRoute = { [R in Route]: [Answer<R>] extends [never] ? R : never }[Route];
