import { type PlotOptions, plot } from '@observablehq/plot';
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

const STYLE = { background: 'transparent', fontFamily: 'inherit', fontSize: '11px', overflow: 'visible' };

/** A Plot chart that is drawn again at the width of its box. */
export function Chart({ title, note, options }: { title: string; note?: string; options: PlotOptions }) {
  const box = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(Math.floor(entry?.contentRect.width ?? 0)));
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => {
    if (width > 0) box.current?.replaceChildren(plot({ style: STYLE, ariaLabel: title, ...options, width }));
  }, [width, options, title]);
  return (
    <figure class="chart">
      <figcaption>
        {title} {note && <small>{note}</small>}
      </figcaption>
      <div ref={box} style={{ minHeight: `${options.height}px` }} />
    </figure>
  );
}

/** The colours are the style sheet's, so that charts follow the light or dark scheme. */
export const colorOf = (series: string): string => `var(--${series}, var(--accent))`;

export function Legend({ series, children }: { series: readonly string[]; children?: ComponentChildren }) {
  return (
    <ul class="legend">
      {series.map((name) => (
        <li key={name}>
          <i style={{ background: colorOf(name) }} />
          {name.replace('-', ' ')}
        </li>
      ))}
      {children}
    </ul>
  );
}
