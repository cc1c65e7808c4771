"""A number for Numba that holds one value in each lane of the processor's vector registers.

Code that is written for one point in parameter space then runs on WIDTH points at once. Every
function here takes plain numbers too. On lanes, exp, log and Phi have single precision.
"""

import math
import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.extending import (
    intrinsic,
    lower_builtin,
    lower_cast,
    models,
    register_model,
    type_callable,
)
from numba.np.arrayobj import populate_array

WIDTH = 16


class Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, scalar: Any) -> None:
        self.scalar = scalar
        super().__init__(f"Lanes({scalar})")

    def can_convert_from(self, typing: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, _NUMBERS) else None

    def unify(self, typing: Any, other: Any) -> Any:
        return _common(self, other) if isinstance(other, _NUMBERS) else None


_NUMBERS = (Lanes, types.Number, types.Boolean)
SINGLE, DOUBLE = Lanes(types.float32), Lanes(types.float64)
_FLOATS, _INTS, _LONGS = (
    ir.VectorType(kind, WIDTH) for kind in (ir.FloatType(), ir.IntType(32), ir.IntType(64))
)


@register_model(Lanes)
class _Layout(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Lanes) -> None:
        scalar = manager.lookup(kind.scalar).get_value_type()
        super().__init__(manager, kind, ir.VectorType(scalar, WIDTH))


def _common(*kinds: Any) -> Any:
    whole = all(isinstance(kind, types.Integer | types.Boolean) for kind in kinds)
    plain = types.int64 if whole else types.float64
    return DOUBLE if DOUBLE in kinds else SINGLE if SINGLE in kinds else plain


def _cast(context: Any, builder: Any, source: Any, target: Lanes, value: Any) -> Any:
    vector = context.get_value_type(target)
    if isinstance(source, Lanes):
        return (builder.fpext if target == DOUBLE else builder.fptrunc)(value, vector)
    scalar = context.cast(builder, value, source, target.scalar)
    first = builder.insert_element(vector(None), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _INTS(None))


for _source in _NUMBERS:
    lower_cast(_source, Lanes)(_cast)


def _all(kind: Any, number: float) -> Any:
    return kind([number] * WIDTH) if isinstance(kind, ir.VectorType) else kind(number)


def _call(builder: Any, name: str, *values: Any) -> Any:
    kind = values[0].type
    vector = isinstance(kind, ir.VectorType)
    suffix = f"v{WIDTH}{kind.element.intrinsic_name}" if vector else kind.intrinsic_name
    name = name if name == "erfc" else f"llvm.{name}.{suffix}"
    signature = ir.FunctionType(kind, [kind] * len(values))
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


def _compare(builder: Any, sign: str, x: Any, y: Any) -> Any:
    return (builder.icmp_signed if isinstance(x.type, ir.IntType) else builder.fcmp_ordered)(
        sign, x, y
    )


def _polynomial(builder: Any, x: Any, coefficients: Sequence[float]) -> Any:
    total = _all(x.type, coefficients[-1])
    for coefficient in coefficients[-2::-1]:
        total = _call(builder, "fmuladd", total, x, _all(x.type, coefficient))
    return total


def _fitted(function: Callable[[float], float], low: float, high: float, degree: int) -> Any:
    """The coefficients of a polynomial that follows the function between these limits."""
    fit = np.polynomial.Chebyshev.interpolate(np.vectorize(function), degree, (low, high))
    return fit.convert(kind=np.polynomial.Polynomial).coef.tolist()


_EXP = _fitted(lambda x: 2**x, -0.5, 0.5, 5)
_LOG = _fitted(lambda x: math.log1p(x) / x, math.sqrt(0.5) - 1, math.sqrt(2) - 1, 8)
_TAIL = _fitted(lambda t: math.erfc(2 / t - 2) * math.exp((2 / t - 2) ** 2) / t / 2, 0.15, 1, 9)
_SINE = _fitted(lambda x: math.sin(math.pi * x**0.5) / x**0.5, 0, 0.25, 4)


def _exp(b: Any, x: Any, may_overflow: bool = True) -> Any:
    """2 to the nearest whole power is built from bits, and the rest is a polynomial."""
    power = b.fmul(x, _all(_FLOATS, math.log2(math.e)))
    for sign, limit in (("<", -126.0), (">", 127.0))[: 1 + may_overflow]:
        edge = _all(_FLOATS, limit)
        power = b.select(b.fcmp_ordered(sign, power, edge), edge, power)
    rounding = _all(_FLOATS, 1.5 * 2**23 + 127)  # leaves the exponent in a sum's last bits
    shifted = b.fadd(power, rounding)
    whole = b.bitcast(b.shl(b.bitcast(shifted, _INTS), _all(_INTS, 23)), _FLOATS)
    rest = _polynomial(b, b.fsub(power, b.fsub(shifted, rounding)), _EXP)
    return b.fmul(whole, rest, flags=["contract"])


def _log(b: Any, x: Any) -> Any:
    bits = b.bitcast(x, _INTS)
    root_of_half = int(np.float32(math.sqrt(0.5)).view(np.int32))
    power = b.ashr(b.sub(bits, _all(_INTS, root_of_half)), _all(_INTS, 23))
    rest = b.fsub(b.bitcast(b.sub(bits, b.shl(power, _all(_INTS, 23))), _FLOATS), _all(_FLOATS, 1))
    whole = b.fmul(b.sitofp(power, _FLOATS), _all(_FLOATS, math.log(2)))
    result = _call(b, "fmuladd", rest, _polynomial(b, rest, _LOG), whole)
    return b.select(b.fcmp_ordered(">=", x, _FLOATS(None)), result, _all(_FLOATS, math.nan))


def _phi(b: Any, x: Any) -> Any:
    z = b.fmul(_call(b, "fabs", x), _all(_FLOATS, math.sqrt(0.5)))
    t = b.fdiv(_all(_FLOATS, 2), b.fadd(_all(_FLOATS, 2), z))
    tail = b.fmul(b.fmul(t, _polynomial(b, t, _TAIL)), _exp(b, b.fneg(b.fmul(z, z))))
    return b.select(b.fcmp_ordered("<", x, _FLOATS(None)), tail, b.fsub(_all(_FLOATS, 1), tail))


def _exact_phi(b: Any, x: Any) -> Any:
    return b.fmul(_call(b, "erfc", b.fmul(x, x.type(-math.sqrt(0.5)))), x.type(0.5))


def _define(function: Any, build: Callable[..., Any], result: Any = _common) -> None:
    """Teach Numba a function. All of its arguments are first made one kind of number."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kinds = zip(values, signature.args, strict=True)
        return build(builder, *(context.cast(builder, *x, signature.return_type) for x in kinds))

    def typer(*kinds: Any) -> Any:
        is_ours = function.__module__ == __name__ or any(isinstance(k, Lanes) for k in kinds)
        return result(*kinds) if is_ours and all(isinstance(k, _NUMBERS) for k in kinds) else None

    count = build.__code__.co_argcount - 1 - len(build.__defaults__ or ())
    typers = [lambda x: typer(x), lambda x, y: typer(x, y), lambda x, y, z: typer(x, y, z)]
    type_callable(function)(lambda context: typers[count - 1])
    if function.__module__ == __name__:
        lower_builtin(function, *[types.Any] * count)(lower)
    else:
        for others in [[]] if count == 1 else [[kind] for kind in _NUMBERS]:
            for pair in {(Lanes, *others), (*others, Lanes)}:
                lower_builtin(function, *pair)(lower)


def _function(build: Callable[..., Any], result: Any = _common) -> Any:
    def compiled_only(*values: Any) -> Any:
        raise TypeError("this function exists only inside compiled code")

    _define(compiled_only, build, result)
    return compiled_only


def _real_function(on_lanes: Callable[..., Any], exact: Callable[..., Any]) -> Any:
    return _function(
        lambda b, x: (on_lanes if x.type == _FLOATS else exact)(b, x),
        lambda kind: SINGLE if isinstance(kind, Lanes) else types.float64,
    )


for _name, _step in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _operator in (getattr(operator, _name), getattr(operator, f"i{_name}")):
        _define(_operator, lambda b, x, y, step=_step: getattr(b, step)(x, y, flags=["contract"]))
# A comparison gives 1 or 0 in each lane.
for _name, _sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    _define(
        getattr(operator, _name),
        lambda b, x, y, sign=_sign: b.uitofp(b.fcmp_ordered(sign, x, y), x.type),
    )
_define(operator.neg, lambda b, x: b.fneg(x))
_define(abs, lambda b, x: _call(b, "fabs", x))

where = _function(lambda b, test, x, y: b.select(_compare(b, "!=", test, test.type(None)), x, y))
maximum = _function(lambda b, x, y: b.select(_compare(b, "<", x, y), y, x))
minimum = _function(lambda b, x, y: b.select(_compare(b, ">", x, y), y, x))
like = _function(lambda b, sample, x: x)  # x, as at least the sample's kind of number
sqrt = _function(lambda b, x: _call(b, "sqrt", x), lambda kind: _common(kind, types.float64))
exp = _real_function(_exp, lambda b, x: _call(b, "exp", x))
exp_of_negative = _real_function(partial(_exp, may_overflow=False), lambda b, x: _call(b, "exp", x))
log = _real_function(_log, lambda b, x: _call(b, "log", x))
Phi = _real_function(_phi, _exact_phi)
sine_of_pi_times = _function(lambda b, x: b.fmul(x, _polynomial(b, b.fmul(x, x), _SINE)))


@intrinsic
def stack(typing: Any, size: Any, sample: Any) -> Any:
    """Room for a fixed count of numbers of the sample's kind, which is quicker than an array."""
    kind = _common(sample)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return cgutils.alloca_once(builder, context.get_value_type(kind), size.literal_value)

    is_fixed = isinstance(size, types.IntegerLiteral)
    return (types.CPointer(kind)(size, sample), lower) if is_fixed else None


@intrinsic
def as_lanes(typing: Any, array: Any) -> Any:
    """A view of a contiguous array whose last axis, of length WIDTH, becomes the lanes."""
    kind = types.Array(Lanes(array.dtype), array.ndim - 1, "C", aligned=False)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        old = context.make_array(array)(context, builder, values[0])
        new = context.make_array(kind)(context, builder)
        *shape, _ = cgutils.unpack_tuple(builder, old.shape)
        *strides, _ = cgutils.unpack_tuple(builder, old.strides)
        data = builder.bitcast(old.data, new.data.type)
        populate_array(new, data, shape, strides, strides[-1], old.meminfo)
        if context.enable_nrt:
            context.nrt.incref(builder, array, values[0])
        return new._getvalue()

    return (kind(array), lower) if array.layout == "C" else None


@intrinsic
def uniform(typing: Any, streams: Any) -> Any:
    """A number between 0 and 1 in each lane, by SplitMix64 from an array of WIDTH states."""

    def lower(context: Any, b: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(streams)(context, b, values[0]).data
        states = b.bitcast(data, _LONGS.as_pointer())
        z = b.add(b.load(states, align=8), _all(_LONGS, 0x9E3779B97F4A7C15))
        b.store(z, states, align=8)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            z = b.mul(b.xor(z, b.lshr(z, _all(_LONGS, shift))), _all(_LONGS, factor))
        odd = b.or_(b.trunc(b.lshr(z, _all(_LONGS, 40)), _INTS), _all(_INTS, 1))
        return b.fmul(b.sitofp(odd, _FLOATS), _all(_FLOATS, 2**-24))

    return SINGLE(streams), lower


@intrinsic
def call_at(typing: Any, address: Any, arguments: Any) -> Any:
    """Call a C function that returns nothing, so that one compiled caller serves all kernels."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        given = [
            context.make_array(kind)(context, builder, x).data
            if isinstance(kind, types.Array)
            else x
            for x, kind in zip(cgutils.unpack_tuple(builder, values[1]), arguments, strict=True)
        ]
        function = ir.FunctionType(ir.VoidType(), [x.type for x in given])
        builder.call(builder.inttoptr(values[0], function.as_pointer()), given)

    return types.void(address, arguments), lower
