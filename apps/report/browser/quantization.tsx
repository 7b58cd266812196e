import type { Quantization } from '../src/report.ts';
import { compact, percent } from './format.ts';

export function QuantizationView({ quantization: { scaleRule, tensors, total } }: { quantization: Quantization }) {
  const worst = tensors[0]?.relativeError || 1;
  return (
    <section id="quantisation">
      <h2>Quantisation error</h2>
      <p>
        {compact(total.count)} weights are in MXFP4, at {((8 * total.bytes) / total.count).toFixed(2)} bits each under
        the <code>{scaleRule}</code> rule. They differ from their unquantised values by{' '}
        {percent(total.relativeError, 1)}, which the scores already include. These tensors differ most:
      </p>
      <div class="scroll">
        <table>
          <thead>
            <tr>
              <th>Tensor</th>
              <th colSpan={2}>Relative error</th>
              <th class="number">Saturated</th>
              <th class="number">Zeroed</th>
            </tr>
          </thead>
          <tbody>
            {tensors.map(({ name, relativeError, saturatedShare, zeroedShare }) => (
              <tr key={name}>
                <td>
                  <code>{name}</code>
                </td>
                <td class="number">{percent(relativeError, 1)}</td>
                <td class="bar">
                  <i style={{ width: percent(relativeError / worst) }} />
                </td>
                <td class="number">{percent(saturatedShare, 1)}</td>
                <td class="number">{percent(zeroedShare, 1)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
