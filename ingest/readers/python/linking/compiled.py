"""Names that the frameworks' compiled code provides, of which their Python shows no trace.

They were listed by importing MindSpore 2.7.0, 2.7.1, 2.8.0, 2.9.0 and 2.10.0, and torch 2.5.1. They
only ever count as possible: each makes a path UNKNOWN that would otherwise be ABSENT.
"""

from collections.abc import Mapping

from ingest.readers.python.linking.values import Class, Module, final

_MEASURED_MINDSPORE = ("2.7.", "2.8.", "2.9.", "2.10.")
_MINDSPORE = {
    "mindspore.common.tensor.Tensor": """
        __and__ __getitem__ __iadd__ __ifloordiv__ __imod__ __imul__ __itruediv__ __mod__ __or__
        __setitem__ __setstate__ __xor__ _data_ptr _dtype _flatten_tensors _flush_from_cache
        _get_flattened_tensors _get_fusion_size _get_user_data _grad _grad_fn _grad_node
        _has_auto_grad _is_flattened _is_leaf _is_test_stub _item _itemsize _load _make_subclass
        _nbytes _need_contiguous _numpy_non_blocking _offload _output_index _requires_grad
        _retain_grad _retains_grad _set_user_data _shape _shared_host_memory_with_device_ _size
        _strides _tolist _update_data _version asnumpy asnumpy_of_slice_persistent_data
        assign_value_cpp const_arg convert_bytes_to_tensor data data_sync device dim dtype
        from_dlpack from_numpy get_bytes getitem_index_info hooks index index_of_parent_ init
        init_finished init_flag is_complex is_contiguous is_init is_meta is_persistent_data
        is_pinned is_shared is_signed move_to offload offload_file_path param_info parent_tensor_
        persistent_data_from_numpy pin_memory register_hook remove_hook requires_grad_ set_
        set_cast_dtype set_device_address set_dtype set_init_flag set_param_info setitem_index_info
        shape slice_num_of_persistent_data_ slice_shape_of_persistent_data_ storage storage_offset
        stride symbolic_shape to_dlpack type_as untyped_storage virtual_flag wait_pipeline
    """,
    "mindspore.nn.cell.Cell": """
        __setstate__ _add_attr _del_attr get_mixed_precision_type set_mixed_precision_type
    """,
}

_TYPED_TENSORS = """
    BFloat16Tensor BoolTensor ByteTensor CharTensor DoubleTensor FloatTensor HalfTensor IntTensor
    LongTensor ShortTensor
"""
# The names with `npu` in them are added by torch-npu.
_TORCH = {
    "torch": _TYPED_TENSORS
    + """
        AVG ArgumentSpec Capsule Code CompleteArgumentSpec DeepCopyMemoTable
        ExcludeDispatchKeyGuard ExecutionPlan FatalError Gradient OperatorInfo PyObjectType SUM
        ScriptClass ScriptClassFunction ScriptDictIterator ScriptDictKeyIterator ScriptListIterator
        ScriptObjectProperty StaticModule Storage bit cpp get_autocast_ipu_dtype
        get_autocast_xla_dtype is_autocast_ipu_enabled is_autocast_xla_enabled npu read_vitals
        set_autocast_ipu_dtype set_autocast_ipu_enabled set_autocast_xla_dtype
        set_autocast_xla_enabled set_vital uint1 uint2 uint3 uint4 uint5 uint6 uint7 vitals_enabled
    """,
    "torch.cuda": _TYPED_TENSORS,
    "torch.cuda.sparse": _TYPED_TENSORS,
    "torch.sparse": _TYPED_TENSORS,
    "torch.nn.modules.module.Module": "npu",
    "torch._C.TensorBase": """
        _fix_weakref _make_wrapper_subclass _post_accumulate_grad_hooks _python_dispatch
        _rev_view_func_unsafe _use_count _view_func cdouble cfloat ipu is_npu is_xla is_xpu mtia
        name norm npu stft volatile
    """,
}


def complete_mindspore(modules: Mapping[str, Module]) -> None:
    """In other releases Tensor and Cell stay open, as does any class with a compiled base."""
    module = modules.get("mindspore.version")
    version = module and module.names.get("__version__")
    if isinstance(version, str) and version.startswith(_MEASURED_MINDSPORE):
        _complete(modules, _MINDSPORE)


def complete_torch(modules: Mapping[str, Module]) -> None:
    _complete(modules, _TORCH)


def _complete(modules: Mapping[str, Module], table: Mapping[str, str]) -> None:
    for path, names in table.items():
        parent, _, name = path.rpartition(".")
        if path in modules:
            modules[path].possible.update(names.split())
        elif parent in modules and isinstance(cls := final(modules[parent].names.get(name)), Class):
            cls.possible.update(names.split())
            cls.compiled_names_known = True
