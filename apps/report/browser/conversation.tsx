import type { Piece, Thumbnails, Turn } from '../src/report.ts';
import { signed } from './format.ts';
import './conversation.css';

/** A reward of this many nats gets the full colour. */
const SATURATION = 2;

export function Conversation({ turns, thumbnails }: { turns: readonly Turn[]; thumbnails: Thumbnails }) {
  return (
    <ol class="turns">
      {turns.map(({ role, content, images = [], thinking, calls = [] }, index) => (
        <li key={index} data-role={role}>
          <b>{role}</b>
          <div>
            {thinking && <pre class="thinking">{thinking}</pre>}
            {images.map(({ hash, width, height }, i) => (
              <img key={i} src={thumbnails[hash]} alt={`${width} × ${height} pixels, in the run's images folder`} />
            ))}
            {content && <pre>{content}</pre>}
            {calls.map((call, i) => (
              <pre key={i} class="call">
                <b>{call.name}</b> {call.arguments}
              </pre>
            ))}
            {!thinking && !content && images.length + calls.length === 0 && <small>empty</small>}
          </div>
        </li>
      ))}
    </ol>
  );
}

function shade(reward: number): string {
  const strength = Math.round(70 * Math.min(1, Math.abs(reward) / SATURATION) ** 0.5);
  return `color-mix(in srgb, var(--${reward < 0 ? 'worse' : 'better'}) ${strength}%, transparent)`;
}

export function TokenRewards({ spans }: { spans: readonly Piece[][] }) {
  return (
    <div>
      <h4>Distillation reward by token</h4>
      <p class="key">
        The teacher finds a token <span style={{ background: shade(1) }}>likelier</span> or{' '}
        <span style={{ background: shade(-1) }}>less likely</span> than the student did. Grey text was not sampled.
      </p>
      {spans.map((pieces, index) => (
        <pre key={index} class="tokens">
          {pieces.map(({ text, reward }, i) =>
            reward === undefined ? (
              text
            ) : (
              <span key={i} title={signed(reward)} style={{ background: shade(reward) }}>
                {text}
              </span>
            ),
          )}
        </pre>
      ))}
    </div>
  );
}
