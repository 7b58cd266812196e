/** Decides which of a model's matrices are in MXFP4, and how. Loading, exporting and estimating all ask here. */
import { InputError, type QatOptions } from '@temperkit/core';
import { DEFAULT_SCALE_RULE } from '@temperkit/qat-mxfp4';
import type { ParameterSpec } from '../models/architecture.ts';
import { parseAs } from '../parse.ts';
import { checkWidth } from '../weights/packed.ts';
import { type Qat, qatSchema } from '../weights/qat.ts';
import type { Checkpoint } from './checkpoint.ts';
import type { ModelFolder } from './model-folder.ts';

export interface Quantization {
  settings: Qat;
  /** Of the parameters. */
  names: ReadonlySet<string>;
}

const isExperts = ({ experts }: ParameterSpec): boolean => experts !== undefined;

const SELECTIONS: Record<NonNullable<Qat['weights']>, (spec: ParameterSpec) => boolean> = {
  experts: isExperts,
  mlp: (spec) => isExperts(spec) || spec.mlp === true,
  projections: ({ role }) => role === 'projection',
};

/** How the base is stored. Another tool's file names no scale rule. */
function storedQat({ architecture, tensors, quantizationConfig }: ModelFolder): Qat | undefined {
  if (!architecture.parameters.some((spec) => tensors.isPacked(spec))) return undefined;
  const { scaleRule = DEFAULT_SCALE_RULE, activations = false } = quantizationConfig ?? {};
  return { scaleRule, activations };
}

function defaultQat({ architecture }: ModelFolder): Qat {
  const weights = architecture.parameters.some(isExperts) ? 'experts' : 'mlp';
  return { scaleRule: DEFAULT_SCALE_RULE, weights, activations: false };
}

function select(base: ModelFolder, settings: Qat): Quantization {
  const { parameters, name } = base.architecture;
  const chosen = settings.weights ? parameters.filter(SELECTIONS[settings.weights]) : [];
  if (settings.weights && chosen.length === 0) {
    throw new InputError(`qat: weights is "${settings.weights}", and the ${name} model in ${base.directory} has none.`);
  }
  for (const { parts, columns } of chosen) checkWidth(`${base.directory}: tensor "${parts[0]?.tensor}"`, columns);
  const packed = parameters.filter((spec) => base.tensors.isPacked(spec));
  return { settings, names: new Set([...chosen, ...packed].map((spec) => spec.name)) };
}

/** What is not `asked` is as the checkpoint was trained, or else as the base is stored. */
export function quantizationOf(
  base: ModelFolder,
  checkpoint?: Checkpoint,
  asked?: boolean | QatOptions,
): Quantization | undefined {
  if (asked === false) return undefined;
  const trained = checkpoint?.manifest.qat;
  if (asked === undefined) {
    const inherited = checkpoint ? trained : storedQat(base);
    return inherited ? select(base, inherited) : undefined;
  }
  const given = asked === true ? {} : parseAs(qatSchema.partial(), asked, 'qat (give true, false or options)');
  const known = trained ?? storedQat(base) ?? defaultQat(base);
  const { scaleRule = known.scaleRule, weights = known.weights, activations = known.activations } = given;
  if (trained && scaleRule !== trained.scaleRule) {
    throw new InputError(
      `${checkpoint.directory} was trained under the scale rule "${trained.scaleRule}", and "${scaleRule}" would ` +
        'make another model of its weights. Leave the rule out.',
    );
  }
  return select(base, { scaleRule, weights, activations });
}

/** The parameters that take an adapter. One on a quantised matrix could not be exported as it was trained. */
export function adaptedBy(base: ModelFolder, quantization: Quantization | undefined): ParameterSpec[] {
  return base.architecture.parameters.filter(
    ({ role, name }) => role === 'projection' && !quantization?.names.has(name),
  );
}
