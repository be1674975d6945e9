// Run by tests/server/test_sdks.py, which starts a real server and names it in the environment.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { createServer, request, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { test, type TestContext } from "node:test";
import { connect, streamDiagnosis, upload, type Schemas } from "../src/index.js";

const { ORTHOSCOPE_URL: url = "", ORTHOSCOPE_KEY: key = "", FILM = "" } = process.env;
const api = connect({ url, key });

async function listen(t: TestContext, listener: RequestListener): Promise<string> {
  const server = createServer(listener);
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

test("a case is opened, corrected and reported", async () => {
  const opened = (await api.POST("/v1/cases", { body: { patient: { sex: "SEX_FEMALE" } } })).data!;
  const path = { case_id: opened.id };
  const film = upload(new Blob([await readFile(FILM)]));
  const traced = (await api.POST("/v1/cases/{case_id}/films", { params: { path }, ...film })).data!;
  assert.equal(traced.films[0].analysis?.landmarks.length, 55);

  const correction = {
    params: { path: { ...path, film_id: traced.films[0].image!.id } },
    body: { base_revision: traced.revision, mm_per_px: 0.15 },
  };
  const scaled = (await api.POST("/v1/cases/{case_id}/films/{film_id}:correct", correction)).data!;
  assert.equal(scaled.films[0].analysis?.calibration?.mm_per_px, 0.15);
  await assert.rejects(api.POST("/v1/cases/{case_id}/films/{film_id}:correct", correction), {
    name: "ApiError",
    code: "CONFLICT",
    status: 409,
  });
  const report = await api.GET("/v1/cases/{case_id}/report", { params: { path }, parseAs: "text" });
  assert.match(report.data!, /^%PDF/);
});

test("a patient's film has its own date, and is refused under another", async () => {
  const open = async (identity: Schemas["IdentityInput"]) => (await api.POST("/v1/patients", { body: { identity } })).data!;
  const jane = await open({ name: "Doe, Jane", birth_date: "2010-03-14" });
  const film = upload(await readFile(FILM));
  await assert.rejects(api.POST("/v1/images:import", film), { code: "PATIENT_UNKNOWN", status: 422 });
  const query = { record_id: jane.id, date: "2019-03-14", stage: "before" } as const;
  await api.POST("/v1/images:import", { params: { query }, ...film });
  const params = { path: { record_id: jane.id } };
  const [image] = (await api.GET("/v1/patients/{record_id}/timeline", { params })).data!.images;
  assert.deepEqual([image.age_years, image.image?.stage], [9, "TREATMENT_STAGE_BEFORE"]);
  const body = { other_record_id: (await open({ name: "Roe, John" })).id };
  await assert.rejects(api.POST("/v1/patients/{record_id}:merge", { params, body }), { code: "ANOTHER_PATIENT" });
});

test("a tracing id merges nothing, and a key of the caller's own repeats", async () => {
  const open = (headers: Record<string, string>) => api.POST("/v1/cases", { body: {}, headers });
  const traced = { "X-Request-Id": "nightly-import" };
  assert.notEqual((await open(traced)).data!.id, (await open(traced)).data!.id);
  const [first, again] = [await open({ "Idempotency-Key": "k" }), await open({ "Idempotency-Key": "k" })];
  assert.deepEqual([again.data, again.response.headers.get("Idempotent-Replayed")], [first.data, "true"]);
});

test("a diagnosis is streamed", async () => {
  const events = [];
  for await (const event of streamDiagnosis(api, { measurements: [{ code: "SNB", value: 70 }] })) events.push(event);
  assert.equal(events.at(-1)?.diagnosis?.mandible, "MANDIBLE_RETROGNATHIC");
});

test("a wrong request is a type error, and the server refuses it too", async () => {
  // @ts-expect-error: a reference is text
  await assert.rejects(api.POST("/v1/cases", { body: { reference: 5 } }), { status: 400 });
  await assert.rejects(connect({ url, key: "wrong" }).GET("/v1/cases"), { code: "UNAUTHENTICATED" });
});

test("a lost answer is retried, and the change is made once", async (t) => {
  let seen = 0;
  const lossy = await listen(t, (incoming, outgoing) => {
    const { method, headers } = incoming;
    const forwarded = request(url + incoming.url, { method, headers }, (answer) => {
      if (seen++ % 2) return answer.pipe(outgoing.writeHead(answer.statusCode!, answer.headers));
      answer.destroy();
      outgoing.destroy();
    });
    incoming.pipe(forwarded);
  });
  const through = connect({ url: lossy, key });
  const query = { reference: crypto.randomUUID() };
  const count = async () => (await api.GET("/v1/cases", { params: { query } })).data!.cases.length;
  const opened = (await through.POST("/v1/cases", { body: query })).data!;
  assert.deepEqual([seen, await count()], [2, 1]);
  await through.DELETE("/v1/cases/{case_id}", { params: { path: { case_id: opened.id } } });
  assert.deepEqual([seen, await count()], [4, 0]);
  const record = (await through.POST("/v1/patients", { body: {} })).data!;
  await through.DELETE("/v1/patients/{record_id}", { params: { path: { record_id: record.id } } });
  assert.equal(seen, 8);
});

test("a silent server times out", async (t) => {
  const silent = connect({ url: await listen(t, () => {}), key, timeoutMs: 100 });
  await assert.rejects(silent.GET("/v1/caller"), { code: "DEADLINE_EXCEEDED" });
});
