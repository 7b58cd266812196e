/** Draws docs/mini.png from the report of a run. `npm run mini:chart -- RUN`. It needs Chromium, or CHROME_PATH. */
import { resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

const report = resolve(process.env.INIT_CWD ?? '.', process.argv[2] ?? 'runs/mini', 'report.html');
const path = fileURLToPath(new URL('../../docs/mini.png', import.meta.url));
const browser = await chromium.launch({ executablePath: process.env.CHROME_PATH ?? '/usr/bin/chromium' });
try {
  const page = await browser.newPage({ viewport: { width: 1200, height: 800 }, deviceScaleFactor: 1.25 });
  await page.goto(pathToFileURL(report).href);
  await page.addStyleTag({
    content: '#scores details { display: none } #scores { padding: 12px } #scores h2 { margin-top: 0 }',
  });
  await page.locator('#scores svg').first().waitFor();
  await page.locator('#scores').screenshot({ path });
} finally {
  await browser.close();
}
console.log(`Wrote ${path}.`);
