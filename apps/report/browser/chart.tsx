import { type PlotOptions, plot } from '@observablehq/plot';
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import './chart.css';

const STYLE = { background: 'transparent', fontFamily: 'inherit', fontSize: '11px', overflow: 'visible' };

interface Props {
  title: string;
  note?: string;
  options: PlotOptions;
  /** Is called with the x under a click. */
  onPick?(x: number): void;
}

/** A Plot chart that is drawn again at the width of its box. */
export function Chart({ title, note, options, onPick }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  const picking = useRef(onPick);
  picking.current = onPick;
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(Math.floor(entry?.contentRect.width ?? 0)));
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => {
    if (width === 0) return;
    const chart = plot({ style: STYLE, ariaLabel: title, ...options, width });
    const xOf = ({ clientX }: MouseEvent): number =>
      chart.scale('x')?.invert?.(clientX - chart.getBoundingClientRect().x);
    chart.addEventListener('click', (event) => picking.current?.(xOf(event as MouseEvent)));
    box.current?.replaceChildren(chart);
  }, [width, options, title]);
  return (
    <figure class={onPick ? 'chart picks' : 'chart'}>
      <figcaption>
        {title} {note && <small>{note}</small>}
      </figcaption>
      <div ref={box} style={{ height: `${options.height}px` }} />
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
