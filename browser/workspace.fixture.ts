import type { Locator, Page } from '@playwright/test';

export const MARKUP = '<img src=x onerror=document.title=1>';

export const button = (within: Page | Locator, name: string): Locator =>
  within.getByRole('button', { name, exact: true });

export const editorOf = (page: Page): Locator => page.getByRole('textbox', { name: 'Source code' });

export async function write(page: Page, source: string): Promise<void> {
  await editorOf(page).press('ControlOrMeta+a');
  await page.keyboard.insertText(source);
}

export async function openTab(page: Page, name: string): Promise<void> {
  await page.getByRole('main').getByRole('navigation').getByRole('link', { name }).click();
}

export async function tryIt(page: Page, message: string): Promise<void> {
  await page.getByLabel('Message', { exact: true }).fill(message);
  await button(page, 'Run').click();
}

/** Submits the open dialog, and waits for it to close. */
export async function confirm(page: Page, name: string): Promise<void> {
  await button(page.getByRole('dialog'), name).click();
  await page.getByRole('dialog').waitFor({ state: 'hidden' });
}

export const GAUGE = `"""
description: ${MARKUP}
"""
from urllib.request import urlopen
from pydantic import BaseModel, Field

class Tools:
    class Valves(BaseModel):
        url: str = Field("", title="Address", description="${MARKUP}")
        api_key: str = Field("", title="API key")
        unit: str = Field("m", json_schema_extra={"input": {"type": "select", "options": "units"}})

        @classmethod
        def units(cls):
            return ["m", {"value": "ft", "label": "${MARKUP}"}]

    def level(self) -> str:
        """Reads the gauge."""
        print("${MARKUP}")
        status = urlopen(self.valves.url).status
        return f"{status} {self.valves.unit}, key of {len(self.valves.api_key)}"
`;

export const pipeSaying = (answer: string, frontmatter = ''): string => `"""
${frontmatter}
"""
class Pipe:
    def pipe(self, body):
        return ${answer}
`;

export const MASK = `
class Filter:
    def outlet(self, body):
        body["messages"][-1]["content"] += " (checked)"
        return body
`;
