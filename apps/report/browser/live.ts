import { useEffect, useState } from 'preact/hooks';
import type { Report } from '../src/report.ts';

const EVERY_MS = 3000;

/** The report as its server now has it, and why not if it cannot be had. */
export function useLive(first: Report, isLive: boolean): { report: Report; trouble?: string } {
  const [report, setReport] = useState(first);
  const [trouble, setTrouble] = useState<string>();
  useEffect(() => {
    if (!isLive) return;
    let known = JSON.stringify(first);
    const refresh = async (): Promise<void> => {
      const response = await fetch('report.json').catch(() => undefined);
      const text = (await response?.text().catch(() => undefined)) || undefined;
      setTrouble(response?.ok && text ? undefined : (text ?? 'The server does not answer.'));
      if (!response?.ok || !text || text === known) return;
      known = text;
      setReport(JSON.parse(text));
    };
    const tick = async (): Promise<void> => {
      if (!document.hidden) await refresh();
      timer = setTimeout(tick, EVERY_MS);
    };
    let timer = setTimeout(tick, EVERY_MS);
    return () => clearTimeout(timer);
  }, [first, isLive]);
  return { report, trouble };
}
