"""A quicker way through Numba's compiler.

Numba optimises every function and makes machine code of it, with all that it calls, and then does
so again in each caller. Here that is done once, for the kernel at the top.
"""

import gc
from typing import Any

from llvmlite import binding
from numba.core import codegen, compiler, typed_passes, untyped_passes

_NEEDLESS = untyped_passes.InlineClosureLikes, typed_passes.NopythonRewrites
"""Kernels have no closures and no array expressions."""


class _WholeProgram(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == binding.Linkage.linkonce_odr:
                function.linkage = binding.Linkage.private  # So unused arguments can be dropped.
        super()._optimize_final_module()


class _LinkOnly(codegen.JITCodeLibrary):  # type: ignore[misc]
    _final_module: Any

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # Callers get this copy.
        # Numba needs the address of the function's environment, and nothing else.
        name = next(v.name for v in self._final_module.global_variables if "NumbaEnv" in v.name)
        self._final_module = binding.parse_assembly(f'@"{name}" = common global i8* null')
        super()._finalize_final_module()


class KernelPipeline(compiler.Compiler):  # type: ignore[misc]
    library: type = _WholeProgram

    def define_pipelines(self) -> Any:
        state = self.state
        state.library = self.library(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [each for each in pipeline.passes if each[0] not in _NEEDLESS]
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        was_enabled = gc.isenabled()
        gc.disable()  # Collections would take an eighth of the time.
        try:
            return super().compile_extra(function)
        finally:
            if was_enabled:
                gc.enable()


class HelperPipeline(KernelPipeline):
    """For a function that only compiled code calls."""

    library = _LinkOnly
