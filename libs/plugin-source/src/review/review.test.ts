import fc from 'fast-check';
import { expect, test } from 'vitest';

import { shapeOf } from '../shape.ts';
import { review } from './review.ts';

/** Each line ends with the rules that should report it, and no other line may be reported. */
const SAMPLE = `"""
author_url: https://docs.example.com
requirements:
- pandas>=2 # => unpinned-requirement
- python-docx==1.1.2
- transformers==4.50.0
"""
import os, pickle, subprocess, httpx, requests, docx
import urllib.request
import numpy # => undeclared-import
from time import sleep as nap
from schemas import OpenAIChatMessage
from open_webui.nowhere import thing # => unsupported-import
from open_webui.models.users import User, Users
from open_webui.apps.webui.models.chats import Chats
from utils.misc import get_last_user_message
from open_webui.utils.misc import nonsense # => unsupported-import
from transformers import pipeline
from pydantic import BaseModel, Field

# See https://manual.example.com
SEEN = {}
LIMITS = {"max_tokens": "100000", "sort_key": "created_at"}
API_KEY = "a81f0c2e9b7d" # => hard-coded-secret
HEADERS = {"x": "Bearer abcdefghij0123456789abcd"} # => hard-coded-secret

class Tools:
    class Valves(BaseModel):
        token: str = Field(default=os.getenv("TOKEN", "t0k3n-1234")) # => hard-coded-secret
        api_key: str = Field("your-api-key", description="The key")
        secret: str = os.getenv("THE_SECRET", "")
        dsn: str = "postgres://app:h4ckm3pls@db.example.com/app" # => hard-coded-secret host

    def __init__(self):
        self.ready = pipeline("ner")
        SEEN["start"] = 1

    def _fetch(self, url):
        return requests.get(url) # => S113

    def _outer(self, url):
        urllib.request.urlopen(url) # => missing-timeout
        urllib.request.urlopen(url, timeout=3)
        return self._fetch(url)

    def plain(self, text, LIMITS):
        eval(text)  # noqa # => S307
        pickle.loads(text) # => S301
        subprocess.run(["ls"]) # => subprocess
        os.system(text) # => S605
        self.db.execute(f"SELECT * FROM t WHERE a = {text}") # => S608
        open("notes.txt", mode="a") # => file-write
        open("war.txt")
        SEEN[text] = 1 # => module-global
        LIMITS[text] = 1
        self.model = pipeline("ner") # => lazy-model
        global API_KEY # => PLW0603
        API_KEY = text

    async def waiting(self, url):
        nap(1) # => ASYNC251
        self._outer(url) # => blocking-call
        await asyncio.to_thread(self._outer, url)
        await asyncio.to_thread(lambda: self._outer(url))
        await httpx.AsyncClient(timeout=None).get(f"https://api.example.com/{url}") # => S113 host
`;

const expected = SAMPLE.split('\n').flatMap((text, index) =>
  (text.split('# => ')[1]?.split(' ') ?? []).map((rule) => `${index + 1} ${rule}`),
);

test.each([
  ['clean', SAMPLE],
  ['with CRLF and a BOM', `\uFEFF${SAMPLE.replaceAll('\n', '\r\n')}`],
])('a source, %s, has each finding on its line, and no secret is quoted', async (_, source) => {
  const findings = await review(source);

  expect(findings.map(({ line, rule }) => `${line} ${rule}`).toSorted()).toEqual(
    expected.toSorted(),
  );
  expect(JSON.stringify(findings)).not.toMatch(/a81f0c|t0k3n|h4ckm3|abcdefghij/);
});

test('a damaged source is still reviewed, and its findings lie within it', async () => {
  const cut = fc.nat(SAMPLE.length);
  const property = fc.asyncProperty(cut, cut, fc.string(), async (from, to, noise) => {
    const source = SAMPLE.slice(0, from) + noise + SAMPLE.slice(to);
    const lines = source.split('\n').length;
    expect((await review(source)).filter(({ line }) => line < 1 || line > lines)).toEqual([]);
  });
  await fc.assert(property, { seed: 1, numRuns: 20 });
});

test.each([
  ['class Filter(BaseModel): ...\nclass Event: ...\nclass Tools: ...', 'tool'],
  ['class Tools:\n    TEMPLATE = """\nclass Pipe:\n"""', 'tool'],
  ['def run(input): ...', 'tool'],
  ['def run(): ...\nclass Action: ...', 'action'],
  ['class Pipeline(Base):\n    class Tools: ...', 'pipeline'],
  ['class Pipe:\n    def pipe(self:', 'pipe'],
  ['print(1)', null],
])('%j is a %s', (source, shape) => {
  expect(shapeOf(source)).toBe(shape);
});
